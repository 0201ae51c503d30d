package agent

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var usualCode = pool.Config{CoreWorkers: 2, MaxWorkers: 4, QueueCapacity: 10}

// A life is one run of an application that has a pool named "orders".
type life struct {
	*Agent
	t      *testing.T
	orders *pool.Pool
	log    journal
}

func begin(t *testing.T, c Config, code pool.Config) *life {
	l := &life{t: t, orders: newPool(t, "orders", code)}
	if c.Logger = l.log.logger(); c.Name == "" {
		c.Name = "shop"
	}
	l.Agent = open(t, New, c, l.orders)
	return l
}

func (l *life) do(cmd protocol.Command) protocol.Reply {
	l.t.Helper()
	if cmd.Confirm, cmd.Exact = true, true; cmd.Pool == "" {
		cmd.Pool = "orders"
	}
	reply := l.watch.Do(l.t.Context(), cmd, "tester")
	if reply.Refusal != nil {
		l.t.Fatalf("%s was refused: %v", cmd.Op, reply.Refusal)
	}
	return reply
}

// set takes settings as "max=16 queue=50".
func (l *life) set(settings string, trial time.Duration) protocol.Reply {
	l.t.Helper()
	typed := map[string]string{}
	for pair := range strings.FieldsSeq(settings) {
		flag, value, _ := strings.Cut(pair, "=")
		typed[flag] = value
	}
	return l.do(protocol.Command{Op: protocol.OpSet, Patch: must(protocol.ParsePatch(typed, protocol.Limits{})), For: trial})
}

func (l *life) drift() string {
	s := l.Samples()[0]
	code, _ := s.Code()
	return protocol.Diff(code, s.Settings).Describe(code)
}

func (l *life) wantDrift(want string) {
	l.t.Helper()
	if got := l.drift(); got != want {
		l.t.Errorf("the pool differs from its code by %q, want %q", got, want)
	}
}

func (l *life) wantLog(parts ...string) {
	l.t.Helper()
	check(l.Close())
	for _, part := range parts {
		if !strings.Contains(l.log.String(), part) {
			l.t.Errorf("%q is not in the log:\n%s", part, &l.log)
		}
	}
}

// withState runs a test on a fake clock, which a slow disk does not move.
func withState(t *testing.T, test func(*testing.T, Config)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, Config{StateFile: filepath.Join(t.TempDir(), "made", "state.json")}) })
}

const noDrift = "no change"

func TestWhatARestartKeeps(t *testing.T) {
	for name, tt := range map[string]struct {
		do   func(*life)
		want string
	}{
		"settings and limits": {func(l *life) { l.set("core=8 max=16 limit=export=2 max-queue-wait=1.5s", 0) },
			`core 2 → 8, max 4 → 16, max queue wait off → 1.5 s, limit of "export" off → 2`},
		"a trial that was kept": {func(l *life) {
			l.do(protocol.Command{Op: protocol.OpKeep, Change: l.set("max=16", time.Hour).Event.ID})
		}, "max 4 → 16"},
		"no trial":               {func(l *life) { l.set("max=16", time.Hour); l.set("queue=50", 0) }, "queue 10 → 50"},
		"what a trial covers":    {func(l *life) { l.set("max=8", 0); l.set("max=16", time.Hour) }, "max 4 → 8"},
		"a core that needs room": {func(l *life) { l.set("max=16", time.Hour); l.set("core=10", 0) }, "core 2 → 10, max 4 → 10"},
		"no pause":               {func(l *life) { l.set("pause=on max=5", 0) }, "max 4 → 5"},
		"nothing that was undone": {func(l *life) {
			l.do(protocol.Command{Op: protocol.OpUndo, Change: l.set("max=16 limit=export=0", 0).Event.ID})
		}, noDrift},
		"nothing that the application has set since": {func(l *life) {
			l.set("max=16 queue=50", 0)
			check(l.orders.ResizePool(2, 6))
			l.wantDrift("queue 10 → 50")
		}, "queue 10 → 50"},
		"no trial that the application took over": {func(l *life) {
			l.set("max=16", time.Hour)
			check(l.orders.ResizePool(3, 16))
			l.wantDrift(noDrift)
		}, noDrift},
		"the changes of a pool that shut down": {func(l *life) {
			l.set("limit=export=0", 0)
			check(l.orders.Shutdown(l.t.Context()))
			l.Samples()
		}, `limit of "export" off → 0`},
		"the changes of a pool that was registered again": {func(l *life) {
			l.set("max=16", 0)
			l.Remove("orders")
			check(l.Register(l.orders))
			l.wantDrift("max 4 → 16")
			l.set("max=20", 0)
		}, "max 4 → 20"},
	} {
		t.Run(name, func(t *testing.T) {
			withState(t, func(t *testing.T, c Config) {
				tt.do(begin(t, c, usualCode)) // it is not closed, as after a crash
				for range 2 {
					next := begin(t, c, usualCode)
					next.wantDrift(tt.want)
					check(next.Close())
				}
			})
		})
	}
}

func TestARestoredChangeIsLoggedAndCanBeUndoneForGood(t *testing.T) {
	withState(t, func(t *testing.T, c Config) {
		begin(t, c, usualCode).set("max=16", 0)
		second := begin(t, c, usualCode)
		second.do(protocol.Command{Op: protocol.OpUndo, Change: 1})
		second.wantLog(`change="max 4 → 16" from="state file" note="kept before the restart by tester"`)
		begin(t, c, usualCode).wantDrift(noDrift)
	})
}

func TestTheCodeTheLocksAndTheLimitsOfANewReleaseWin(t *testing.T) {
	for name, tt := range map[string]struct {
		most      int
		limits    Limits
		want, why string
	}{
		"another value":  {32, Limits{}, "core 2 → 8, queue 10 → 50", "the code now gives max 32, where it gave max 4, and the code wins"},
		"no room":        {6, Limits{}, "queue 10 → 50", `change="core 2 → 8, max 6 → 16" from="state file" note="not restored: `},
		"the kept value": {16, Limits{}, "core 2 → 8, queue 10 → 50", ""},
		"a lock":         {4, Limits{Locked: []string{"queue"}}, "core 2 → 8, max 4 → 16", "has locked the queue setting"},
		"a limit":        {4, Limits{QueueCapacity: 20}, "core 2 → 8, max 4 → 16", "queue 50 is over the limit of 20"},
	} {
		t.Run(name, func(t *testing.T) {
			withState(t, func(t *testing.T, c Config) {
				begin(t, c, usualCode).set("core=8 max=16 queue=50", 0)
				code := usualCode
				code.MaxWorkers, c.Limits = tt.most, tt.limits
				for _, tells := range []bool{tt.why != "", false} { // a loss is told once
					l := begin(t, c, code)
					l.wantDrift(tt.want)
					if check(l.Close()); tells {
						l.wantLog(tt.why)
					}
					if told := strings.Contains(l.log.String(), "a kept change was lost"); told != tells {
						t.Errorf("a loss was told: %v, want %v, in:\n%s", told, tells, &l.log)
					}
				}
			})
		})
	}
}

func TestAChangeThatTheCodeHasTakenUpDoesNotComeBackWhenTheCodeDropsIt(t *testing.T) {
	withState(t, func(t *testing.T, c Config) {
		begin(t, c, usualCode).set("max=16 queue=50", 0)
		takenUp := usualCode
		takenUp.MaxWorkers = 16
		begin(t, c, takenUp).wantDrift("queue 10 → 50")
		begin(t, c, usualCode).wantDrift("queue 10 → 50")
	})
}

func TestASourceThatIsWatchedLateGetsItsSize(t *testing.T) {
	withState(t, func(t *testing.T, c Config) {
		watchGate := func(l *life) *int {
			size := new(3)
			check(l.Watch(source.ResizableFunc("gate", func() source.Figures { return source.Figures{Max: size} },
				func(n int) error { *size = n; return nil })))
			return size
		}
		first := begin(t, c, usualCode)
		watchGate(first)
		first.do(protocol.Command{Op: protocol.OpSet, Pool: "gate", Patch: protocol.Patch{MaxWorkers: new(9)}})

		second := begin(t, c, usualCode)
		second.set("max=5", 0) // which rewrites the file
		time.Sleep(time.Minute)
		if size := watchGate(second); *size != 9 {
			t.Errorf("its size is %d, want 9", *size)
		}
		second.wantLog("StateFile names no registered pool", "name=gate")
	})
}

func TestPoolsWhoseNamesDifferInCaseKeepTheirOwnChanges(t *testing.T) {
	withState(t, func(t *testing.T, c Config) {
		first := begin(t, c, usualCode)
		check(first.Register(newPool(t, "Orders", usualCode)))
		first.do(protocol.Command{Op: protocol.OpSet, Pool: "Orders", Patch: protocol.Patch{MaxWorkers: new(9)}})
		second, twin := begin(t, c, usualCode), newPool(t, "Orders", usualCode)
		check(second.Register(twin))
		if one, other := second.orders.Settings().MaxWorkers, twin.Settings().MaxWorkers; one != 4 || other != 9 {
			t.Errorf("orders has a max of %d and Orders %d, want 4 and 9", one, other)
		}
	})
}

func TestAReplySaysWhatARestartWouldDo(t *testing.T) {
	withState(t, func(t *testing.T, c Config) {
		with, without := begin(t, c, usualCode), begin(t, Config{}, usualCode)
		trial := without.set("queue=50", time.Hour)
		for i, tt := range []struct {
			reply    protocol.Reply
			stored   bool
			fleeting string
		}{
			{trial, false, ""},
			{without.do(protocol.Command{Op: protocol.OpKeep, Change: trial.Event.ID}), false, "the agent has no StateFile"},
			{without.set("queue=10", 0), false, ""},
			{with.set("max=16", 0), true, ""},
			{with.set("pause=on", 0), false, "a pause is never stored"},
			{with.set("pause=off", 0), false, ""},
		} {
			if tt.reply.Stored != tt.stored || tt.reply.Fleeting != tt.fleeting {
				t.Errorf("reply %d: %v, %q; want %v, %q", i, tt.reply.Stored, tt.reply.Fleeting, tt.stored, tt.fleeting)
			}
		}
	})
}

func writeState(c Config, text string) {
	check(os.MkdirAll(filepath.Dir(c.StateFile), 0o700))
	check(os.WriteFile(c.StateFile, []byte(text), 0o600))
}

func TestAStateFileOfVersion1IsReadHoweverItWasSaved(t *testing.T) {
	sample := string(must(os.ReadFile("testdata/state-version1.json")))
	edited := "\ufeff" + strings.NewReplacer("\n", "\r\n", `"16"`, "16", `"2500"`, `" 2,500"`, `"max"`, `"MaxWorkers"`, `"shop"`, `"Shop "`, `"orders"`, `" ORDERS"`, "caller-runs", "Caller Runs").Replace(sample)
	for _, text := range []string{sample, edited} {
		withState(t, func(t *testing.T, c Config) {
			writeState(c, text)
			begin(t, c, usualCode).wantDrift(
				`core 2 → 8, max 4 → 16, queue 10 → 2500, rejection abort → caller-runs, max queue wait off → 1 min 1.5 s, limit of "export" off → 2`)
		})
	}
}

func TestAStateFileThatCannotBeReadIsReportedAndLeftAlone(t *testing.T) {
	with := func(fields string) string {
		return `{"version": 1, "changes": [{"app": "shop", "pool": "orders", "setting": "queue", "code": 10, "kept": 20}, {"app": "shop", "pool": "orders", ` + fields + `}]}`
	}
	for cause, text := range map[string]string{
		"line 1: unexpected end":    `{"version": 1, "chan`,
		"from a newer Lifeguard":    `{"version": 2, "changes": {}}`,
		"it has no version":         `{}`,
		"is unknown":                with(`"setting": "max", "code": 4, "kept": 8, "value": 9`),
		"no setting is named":       with(`"setting": "most", "code": 4, "kept": 8`),
		"it is empty":               with(`"setting": "max", "code": 4, "kept": null`),
		"is not a whole number":     with(`"setting": "max", "code": 4, "kept": 8.5`),
		"has that setting twice":    with(`"setting": "QueueCapacity", "code": 10, "kept": 30`),
		"and no other setting has":  with(`"setting": "limit", "code": "off", "kept": 1`),
		"a pause does not outlast ": with(`"setting": "pause", "code": false, "kept": true`),
	} {
		t.Run(cause, func(t *testing.T) {
			withState(t, func(t *testing.T, c Config) {
				writeState(c, text)
				l := begin(t, c, usualCode)
				l.wantDrift(noDrift)
				if reply := l.set("max=16", 0); reply.Stored || !strings.Contains(reply.Fleeting, "cannot be written") || l.hello.StateFile != protocol.StateUnreadable {
					t.Errorf("the viewer is told %+v and %+v", l.hello, reply)
				}
				if now := string(must(os.ReadFile(c.StateFile))); now != text {
					t.Errorf("the file is now %s", now)
				}

				check(os.Remove(c.StateFile))
				time.Sleep(11 * time.Second)
				l.wantLog("the StateFile cannot be read", c.StateFile, cause)
				begin(t, c, usualCode).wantDrift("max 4 → 16")
			})
		})
	}
}

func TestProcessesThatShareAStateFileLoseNoneOfEachOthersChanges(t *testing.T) {
	withState(t, func(t *testing.T, c Config) {
		named := func(name string) *life { return begin(t, Config{Name: name, StateFile: c.StateFile}, usualCode) }
		var all sync.WaitGroup
		for l, setting := range map[*life]string{named("shop-1"): "max", named("shop-2"): "queue", named("billing"): "max"} {
			all.Go(func() {
				for n := range 5 {
					l.set(fmt.Sprint(setting, "=", 20+len(l.hello.Name)+n), 0)
				}
			})
		}
		all.Wait()
		named("shop-3").wantDrift("max 4 → 30, queue 10 → 30")
		named("billing").wantDrift("max 4 → 31")
	})
}

const victimEnv = "LIFEGUARD_TEST_STATE_FILE"

func TestAStateFileSurvivesAKillAtAnyMoment(t *testing.T) {
	roomy := Limits{MaxWorkers: 1 << 30, QueueCapacity: 1 << 30}
	if path := os.Getenv(victimEnv); path != "" {
		l := begin(t, Config{StateFile: path, Limits: roomy}, usualCode)
		for n := max(l.orders.Settings().MaxWorkers, 20) + 1; ; n++ {
			cmd := protocol.Command{Op: protocol.OpSet, Pool: "orders", Patch: protocol.Patch{MaxWorkers: &n, QueueCapacity: &n}}
			if l.watch.Do(t.Context(), cmd, "victim").Stored {
				must(fmt.Println(n)) // it ends with its parent
			}
		}
	}

	c := Config{StateFile: filepath.Join(t.TempDir(), "state.json"), Limits: roomy}
	for round := range 12 {
		victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), victimEnv+"="+c.StateFile, "TMPDIR="+t.TempDir())
		out := bufio.NewReader(must(victim.StdoutPipe()))
		check(victim.Start())
		first := must(out.ReadString('\n'))
		time.Sleep(time.Duration(round) * 370 * time.Microsecond) // to hit another step of a write each time
		check(victim.Process.Kill())
		told := strings.Fields(first + string(must(io.ReadAll(out))))
		_ = victim.Wait() // it was killed

		last := must(strconv.Atoi(told[len(told)-1]))
		synctest.Test(t, func(t *testing.T) {
			l := begin(t, c, usualCode)
			if s := l.orders.Settings(); s.MaxWorkers < last || s.QueueCapacity != s.MaxWorkers {
				l.wantLog()
				t.Fatalf("max %d and queue %d, though both were stored as %d:\n%s", s.MaxWorkers, s.QueueCapacity, last, &l.log)
			}
		})
	}
	if files := must(os.ReadDir(filepath.Dir(c.StateFile))); len(files) > 3 {
		t.Errorf("more is left than the file, its lock and one draft: %v", files)
	}
}
