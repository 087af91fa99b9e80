package daemon

import (
	"context"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/attribution"
)

// authorsEvery is how often CloudTrail is asked for a record that is late.
const authorsEvery = 20 * time.Second

// awaitAuthors has a finding looked at again as soon as there is a new record of its object.
func (d *daemon) awaitAuthors(ctx context.Context) {
	for sleep(ctx, authorsEvery); ctx.Err() == nil; sleep(ctx, authorsEvery) {
		d.askForAuthors(ctx)
	}
}

func (d *daemon) askForAuthors(ctx context.Context) {
	current := d.setup.Load()
	d.mu.Lock()
	awaiting := d.memory.AwaitingAuthors(time.Now())
	d.mu.Unlock()
	if len(awaiting) == 0 || current.NoAttribution {
		return
	}
	aws := current.estate.Collector().Begin(ctx)
	defer aws.Close()
	view := d.trail.View(ctx, aws, current.estate.Lookups(), func() {})
	for family := range current.index.Families(awaiting) {
		for _, touched := range view.Refresh(collectors.Place{Account: family.Account, Region: family.Region}) {
			if touched == family {
				d.hints.add(hint{families: []attribution.Family{family}})
			}
		}
	}
	d.metrics.calls.Add(float64(aws.Progress().Calls))
}
