package collectors

import "bytes"

const workersPerLane = 16

// site is one place during one pass.
type site struct {
	pass    *Pass
	place   Place
	entries map[key]*entry
	lanes   table[*quota, *lane]
}

func (s *site) lane(q *quota) *lane {
	return s.lanes.get(q, func() *lane { return &lane{pass: s.pass} })
}

// call makes one call, and returns its reply both whole and by member.
func (s *site) call(op *operation, args request) ([]byte, object, error) {
	place, clients, err := s.pass.connect(s.place)
	if err != nil {
		return nil, nil, err
	}
	breaker := &s.lane(op.quota).breaker
	x := &exchange{
		pass: s.pass, action: op.action, pacer: s.pass.collector.pacer(place, op.quota),
		givenUp: func() error { return breaker.check(op) },
	}
	if err := x.givenUp(); err != nil {
		return nil, nil, err
	}
	if err := op.send(x.context(), clients, args); err != nil {
		f := explain(op.action, err)
		breaker.record(op, f)
		return nil, nil, f
	}
	reply := members(x.body)
	if reply == nil && (!op.sparse || len(bytes.TrimSpace(x.body)) > 0) {
		f := newFailure(op.action, causeBadReply, "it is not a JSON object")
		breaker.record(op, f)
		return nil, nil, f
	}
	breaker.record(op, nil)
	return x.body, reply, nil
}

// lane queues the work of one bucket, so that a slow bucket holds up no other.
// Workers start as work arrives and stop when there is none.
type lane struct {
	pass    *Pass
	breaker breaker

	urgent, ordinary []func()
	workers          int
}

// add queues a task. The caller holds the pass's lock.
func (l *lane) add(task func()) { l.enqueue(&l.ordinary, task) }

// addUrgent queues a task ahead of the ordinary ones.
func (l *lane) addUrgent(task func()) { l.enqueue(&l.urgent, task) }

func (l *lane) enqueue(queue *[]func(), task func()) {
	if l.pass.ctx.Err() != nil {
		return
	}
	*queue = append(*queue, task)
	if l.workers < workersPerLane {
		l.workers++
		l.pass.workers.Go(func() {
			for task := l.next(); task != nil; task = l.next() {
				task()
			}
		})
	}
}

// next returns nil when the worker is to stop.
func (l *lane) next() func() {
	l.pass.mu.Lock()
	defer l.pass.mu.Unlock()
	queue := &l.urgent
	if len(*queue) == 0 {
		queue = &l.ordinary
	}
	if len(*queue) == 0 || l.pass.ctx.Err() != nil {
		l.workers--
		return nil
	}
	task := (*queue)[0]
	(*queue)[0], *queue = nil, (*queue)[1:]
	return task
}
