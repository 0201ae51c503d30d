package agent

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestANameThatNoPoolHasIsLoggedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log journal
		a := open(t, New, Config{
			Logger: log.logger(),
			Limits: Limits{Pools: map[string]PoolLimits{"legder": {Locked: []string{"*"}}, "Ledger": {}}},
			Alerts: Alerts{Pools: map[string]Alerts{"imprt": {Off: true}, "late": {Off: true}}},
		}, newPool(t, "ledger", pool.Fixed(1, 1)))
		time.Sleep(time.Second)
		check(a.Register(newPool(t, "late", pool.Fixed(1, 1))))
		time.Sleep(time.Minute)
		if text := log.String(); strings.Count(text, "\n") != 2 || !strings.Contains(text, "name=legder") || !strings.Contains(text, "name=imprt") {
			t.Errorf("the log is:\n%s", text)
		}
	})
}

func TestAPoolsOwnAlertsAreFoundAsItsLimitsAre(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		byName := map[string]Alerts{" Import": {Off: true}}
		p := newPool(t, "import", pool.Fixed(1, 100))
		raised := alertsWhile(t, Alerts{Pools: byName}, func(a *Agent) {
			clear(byName) // the agent has its own copy
			check(a.Register(p))
			submitEvery(t, p, time.Second, 20, taking(time.Hour))
		})
		if len(raised) > 0 {
			t.Errorf("alerts: %v", raised)
		}
	})
}
