package agent

import (
	"log/slog"

	"github.com/lifeguard-pools/lifeguard/agent/internal/state"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// openState reads the state file, if there is to be one. Nothing that is wrong
// with it keeps the application from starting.
func (a *Agent) openState() {
	if a.config.StateFile == "" {
		return
	}
	app := human.AppOf(a.hello.Name, a.hello.Host)
	var err error
	a.state, err = state.Open(a.config.StateFile, app)
	a.hello.StateFile = protocol.StateRead
	if err != nil {
		a.hello.StateFile = protocol.StateUnreadable
		a.notifier.Log(slog.LevelError, "the StateFile cannot be read, so no change is restored, and none is stored until it is mended or removed",
			slog.String("error", err.Error()))
	} else if others := a.state.OtherApps(); others != nil {
		a.notifier.Log(slog.LevelInfo, "the StateFile has changes for applications of other names, which are left alone", slog.String("app", app), slog.Any("others", others))
	}
}
