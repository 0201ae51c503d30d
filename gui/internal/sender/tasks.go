package sender

import (
	"fmt"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func tasksTitle(verb string, p *viewer.Pool, name string) string {
	return fmt.Sprintf("%s %q tasks in %s", verb, protocol.Task{Name: name}.Label(), p.Label)
}

// LimitTasks implements [intent.Changer].
func (s *Sender) LimitTasks(p *viewer.Pool, name string, preview bool) {
	trial := part.NewTrialChoice()
	workers, _ := p.Limit(name)
	f := s.newValueForm(protocol.FormatLimit(workers), func(typed string) (intent.Change, error) {
		workers, err := protocol.ParseLimit(typed)
		return intent.Change{Plan: change.Set(p, protocol.LimitName(name, workers)).For(trial.Length()), Preview: preview}, err
	})
	help := fmt.Sprintf("Of %d on an instance, with the same share of the queue. With 0 none starts, and off lifts the limit.", p.Settings.MaxWorkers)
	f.show(tasksTitle("Limit", p, name), "Apply",
		settingRow("Most workers", f.entry, help),
		settingRow("For how long", kit.Outlined(trial.Choice), "The agent undoes a trial when it ends, or sooner if other tasks suffer."))
}

// CancelTasks implements [intent.Changer].
func (s *Sender) CancelTasks(p *viewer.Pool, name string) {
	f := s.newValueForm("10s", func(typed string) (intent.Change, error) {
		olderThan, err := protocol.ParseDuration(typed)
		return intent.Change{Plan: change.CancelTasks(p, name, olderThan), Preview: true}, err
	})
	f.show(tasksTitle("Cancel", p, name), "Count them…",
		settingRow("Older than", f.entry, "Those that have run for this long, or with 0 all that run. Queued tasks stay."))
	f.dialog.Dismiss.Set("Close", nil, false)
}
