package audit

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/code"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/trail"
)

const (
	// stacksAtOnce bounds the states that are fetched and parsed together.
	stacksAtOnce     = 16
	progressInterval = 200 * time.Millisecond
)

// run orders the work of one pass. Each stack has a goroutine of its own, which
// may outlive the pass.
type run struct {
	ctx       context.Context
	collector *collectors.Collector
	options   *Options
	// series is empty for a pass that stands alone.
	series  Series
	started time.Time
	// now is the time that checks go by, which in a replay is the recording's.
	now time.Time
	// strict is set when a broken configuration leaves nothing worth auditing.
	strict bool
	aws    *reader
	memory *code.Memory
	// policies is by stack, and does not change once the stacks are examined.
	policies map[string]code.Policies
	// view and trail are nil unless authors are named.
	view  *trail.View
	trail *judge.Trail
	// warnings concern no stack of the pass.
	warnings []string
	// steps counts what the stacks have got done.
	steps   atomic.Int64
	working sync.WaitGroup
}

// task is one stack's work. Each channel is closed once pass has come that far.
type task struct {
	pass           *stackPass
	stack          Stack
	prepared, done chan struct{}
	// inherited is set once an earlier pass has left it behind.
	inherited bool
}

// reader is one consistent reading of AWS.
type reader struct {
	AWS
	// Pass is behind AWS, unless a tap answers in its place. No check may ask it.
	Pass     *collectors.Pass
	sweep    *resource.Sweep
	reported collectors.Progress
}

func (r *run) newReader() *reader {
	begin := r.collector.Begin
	if r.options.Scope != nil {
		begin = r.collector.BeginUrgent
	}
	aws := begin(r.ctx)
	aws.KnowDigests(r.memory.Digest)
	asked := AWS(aws)
	if r.options.Tap != nil {
		asked = r.options.Tap.AWS(aws)
	}
	return &reader{AWS: asked, Pass: aws, sweep: resource.NewSweep(asked.Get)}
}

// spent gives the requests that no summary has counted yet.
func (r *reader) spent() (calls, throttled int) {
	before := r.reported
	r.reported = r.Pass.Progress()
	return r.reported.Calls - before.Calls, r.reported.Throttled - before.Throttled
}

func begin(ctx context.Context, collector *collectors.Collector, stacks int, options Options) *run {
	r := &run{ctx: ctx, collector: collector, options: &options, started: time.Now(), strict: stacks == 1 && options.Series == nil}
	if options.Series != nil {
		r.series = *options.Series
	}
	r.recallCode()
	r.aws = r.newReader()
	r.beginTrail()
	if r.now = r.started; options.Tap != nil {
		r.now = options.Tap.Now()
		r.tapTrail()
	}
	return r
}

// end stops reading AWS once the last stack is done with it.
func (r *run) end() {
	go func() {
		r.working.Wait()
		r.aws.Pass.Close()
	}()
}

func (r *run) newPass(stack Stack, aws *reader) *stackPass {
	return &stackPass{
		run: r, stack: stack, aws: aws, readers: []*reader{aws}, tally: newTally(), code: r.newChecker(aws), tracked: r.series.Tracked[stack.Name],
		judged: &judge.Stack{Name: stack.Name, Identity: stack.Name, Key: r.series.Key, Planned: stack.Plan != nil, Sweeps: r.options.Sweeps != nil, Trail: r.trail},
	}
}

// prepare reads each stack's files and finds its objects.
func (r *run) prepare(stacks []Stack) []*task {
	tasks := make([]*task, len(stacks))
	slots := make(chan struct{}, stacksAtOnce)
	var fresh []*task
	for i, stack := range stacks {
		if tasks[i] = r.series.Stragglers.take(stack.Name); tasks[i] != nil {
			continue
		}
		t := &task{pass: r.newPass(stack, r.aws), stack: stack, prepared: make(chan struct{}), done: make(chan struct{})}
		tasks[i], fresh = t, append(fresh, t)
		r.working.Go(func() {
			slots <- struct{}{}
			// Dead servers must not keep the slots from healthy ones.
			release := sync.OnceFunc(func() { <-slots })
			defer time.AfterFunc(patience, release).Stop()
			defer release()
			t.pass.prepare()
			r.steps.Add(1)
			close(t.prepared)
		})
	}
	r.await(fresh, tasks, func(t *task) chan struct{} { return t.prepared })
	return tasks
}

// examine asks AWS for all the objects at once, so that they can be read in
// bulk. Each stack waits on its own account's quota, so none waits for another.
func (r *run) examine(tasks []*task) {
	var ready []*task
	var passes []*stackPass
	var wanted []collectors.Ref
	for _, t := range tasks {
		if !t.inherited && closed(t.prepared) {
			ready, passes = append(ready, t), append(passes, t.pass)
			wanted, t.pass.wanted = append(wanted, t.pass.wanted...), nil
		}
	}
	identify(passes)
	r.aws.Want(wanted...)
	r.sweepAhead(passes)
	r.sharePolicies(tasks, passes)
	for _, t := range tasks {
		if t.inherited {
			continue
		}
		r.working.Go(func() {
			<-t.prepared
			t.pass = t.pass.examineAtRest()
			close(t.done)
		})
	}
	r.await(ready, tasks, func(t *task) chan struct{} { return t.done })
}

func closed(signal chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func reportProgress(aws *collectors.Pass, report func(collectors.Progress)) (stop func()) {
	if report == nil {
		return func() {}
	}
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				report(aws.Progress())
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
	}
}
