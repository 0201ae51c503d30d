package ctl_test

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/record"
)

type stats struct {
	Pools []struct {
		Name      string
		Completed int
		Rejected  *int
		Settings  protocol.Settings
		Current   struct{ Succeeded float64 }
	}
}

// steady is a mock whose pool has done 40 tasks a second for 10 seconds.
func steady(t *testing.T) *agenttest.Agent {
	isolate(t)
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
	a.Backfill(40, func(f *protocol.Frame) {
		agenttest.NamedWork(&f.Pools[0], "charge", 10, time.Millisecond, 50*time.Millisecond)
	})
	t.Setenv("LIFEGUARD_ADDR", a.Addr())
	t.Setenv("LIFEGUARD_TOKEN", agenttest.Token)
	return a
}

func TestFigures(t *testing.T) {
	steady(t)
	run(t, "stats").exits(0).prints("orders healthy", " 2 4 0/10 40 40 0 0 1 ms ", " 400")
	run(t, "stats orders").exits(0).prints("core 2, max 4, queue 10", "succeeded 400 40", "queue wait 1 ms")
	run(t, "tasks orders").exits(0).prints("charge 100% 2 40 ", "1 ms 50 ms")
	run(t, "tasks orders --total").exits(0).prints("charge 100% 400 0 0 1 ms 50 ms")
	run(t, "history orders --rows 5").exits(0).prints("TIME ACTIVE", " 0/10 40 40 0 0 1 ms ")
	p := decode[stats](run(t, "stats --json").exits(0)).Pools[0]
	if p.Name != "orders" || p.Completed != 400 || p.Current.Succeeded != 40 || p.Rejected == nil {
		t.Errorf("got %+v", p)
	}
}

func TestExport(t *testing.T) {
	steady(t)
	path := filepath.Join(t.TempDir(), "orders.csv")
	run(t, "export orders", path).exits(0)
	run(t, "export orders --since 1s", path).exits(1).says("exists")
	saved, err := os.ReadFile(path)
	check(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(saved))).ReadAll()
	check(t, err)
	if len(rows) < 40 || rows[0][0] != "time" || rows[1][1] != "orders" {
		t.Errorf("got %d rows, starting %q", len(rows), rows[:2])
	}
}

func TestReplayShowsWhatWasLive(t *testing.T) {
	steady(t)
	path := filepath.Join(t.TempDir(), "shop.lifeguard")
	run(t, "record --duration 1ms", path).exits(0).prints("Saved 41 frames")
	run(t, "record --duration 1ms", path).exits(1).says("exists")
	for _, line := range []string{"stats orders", "tasks orders", "history orders", "export orders", "diagnose"} {
		live, replayed := run(t, line).exits(0).out.String(), run(t, line, "--replay", path).exits(0).out.String()
		if live != replayed {
			t.Errorf("%s, live:\n%s\nreplayed:\n%s", line, live, replayed)
		}
	}
	for at, want := range map[string]int{"2s": 80, "-2s": 320} {
		if got := decode[stats](run(t, "stats --json --at", at, "--replay", path).exits(0)).Pools[0].Completed; got != want {
			t.Errorf("at %s, %d are completed, want %d", at, got, want)
		}
	}
	run(t, "stats --at 1h --replay", path).exits(2).says("outside the recording")
	run(t, "stats --at soon --replay", path).exits(2).says("not a time of day")
	run(t, "stats --all --replay", path).exits(2).says("reads a file")
	run(t, "stats --replay read_test.go").exits(1).says("not a Lifeguard recording")
}

func TestExportHasAllOfALongRecording(t *testing.T) {
	a := steady(t)
	a.Backfill(90, func(f *protocol.Frame) { f.Time, f.Seq = f.Time.Add(time.Minute), f.Seq+240 })
	a.Emit(protocol.Event{Pool: "orders", Time: time.Now().Add(-80 * time.Minute), Change: &protocol.Change{From: "long ago"}})
	path := filepath.Join(t.TempDir(), "long.lifeguard")
	run(t, "record --duration 1ms", path).exits(0)
	if rows := strings.Count(run(t, "export orders --replay", path).exits(0).out.String(), "\n"); rows < 130 {
		t.Errorf("exported %d rows of 131 frames", rows)
	}
	run(t, "history orders --replay", path).exits(0).says("only the last hour")
	run(t, "changes --replay", path).exits(0).prints("from long ago")
}

func TestRecordStopsCleanlyOnASignal(t *testing.T) {
	shop(t)
	run(t, "resize orders --max 7").exits(0)
	path := filepath.Join(t.TempDir(), "shop.lifeguard")
	recording := launch(t, nil, "record", path)
	eventually(t, "the log to be in the file", func() bool { return strings.Contains(run(t, "changes --replay", path).out.String(), "max 4 → 7") })
	run(t, "stats --replay", path).exits(0).says("cut")
	recording.signal()
	recording.exits(0).prints("Saved")
	if i := run(t, "changes --replay", path).exits(0).prints("max 4 → 7"); i.log.String() != "" {
		t.Errorf("the finished file gets a notice: %s", &i.log)
	}
}

func TestWorkersAndCancel(t *testing.T) {
	_, p := shop(t)
	hold(t, p, 3, "charge")
	eventually(t, "the tasks to block", func() bool { return strings.Contains(run(t, "workers orders").out.String(), "3 workers here") })
	eventually(t, "a sample", func() bool { return strings.Contains(run(t, "process").out.String(), "3 active, 0 queued") })
	run(t, "process").exits(0).prints(fmt.Sprintf("Workers %d in 1 pool", p.Stats().Workers), "GOMAXPROCS")
	run(t, "workers orders --limit 1").exits(0).prints("orders-", "charge", "waitForCancel", "and 2 more")
	workers := decode[[]protocol.Workers](run(t, "workers orders --json").exits(0))[0].Workers
	run(t, "cancel orders", fmt.Sprint(workers[0].TaskID)).exits(0).prints("cancel")
	eventually(t, "one task to end", func() bool { s := p.Stats(); return s.Failed == 1 && s.Active == 2 })
}

func TestJobs(t *testing.T) {
	a, _ := shop(t)
	s, err := pool.NewScheduler("cron", pool.Scheduled(1, 10))
	check(t, err)
	defer func() { check(t, s.Shutdown(context.Background())) }()
	_, err = s.ScheduleAtFixedRate(t.Context(), time.Hour, 2*time.Hour, waitForCancel, pool.Named("report"))
	check(t, err)
	check(t, a.Register(s))
	run(t, "jobs cron").exits(0).prints("report every 2 h in ")
	run(t, "jobs orders").exits(1).says("not a scheduler")
}

func TestAlertsAndCapturedStacks(t *testing.T) {
	a := steady(t)
	run(t, "alerts --json").exits(0).prints("[]")
	a.Emit(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Kind: protocol.AlertStall, Summary: "Nothing ends."}})
	a.Emit(protocol.Event{Pool: "orders", Stacks: &protocol.Workers{
		Workers: []protocol.Worker{{Name: "orders-1", TaskID: 5}},
		Stacks:  []protocol.Stack{{Count: 1, Workers: []string{"orders-1"}, Calls: []protocol.Call{{Func: "db.Query", File: "db.go", Line: 7}}}},
	}})
	run(t, "workers orders --captured").exits(0).prints("db.Query db.go:7")

	following := launch(t, nil, "alerts", "--follow")
	following.out.await(t, "stall alert. Nothing ends.")
	a.Emit(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Kind: protocol.AlertStall, Recovered: true, Summary: "Moving."}})
	following.out.await(t, "recovered from stall")
	a.Stop()
	following.log.await(t, "shop: stale")
	following.signal()
	if n := strings.Count(following.exits(0).out.String(), "\n"); n != 2 {
		t.Errorf("printed %d lines, want 2:\n%s", n, &following.out)
	}
}

func TestRatesAreKnownThoughTheAgentKeepsNoHistory(t *testing.T) {
	isolate(t)
	a, err := agent.Start(agent.Config{History: -1, Interval: time.Second}, newPool(t, "orders", pool.Fixed(1, 1)))
	check(t, err)
	defer func() { check(t, a.Close()) }()
	stats := decode[struct {
		Pools []struct{ Current struct{ Known bool } }
	}](run(t, "stats --json --timeout 1m").exits(0))
	if !stats.Pools[0].Current.Known {
		t.Error("there are no rates")
	}
}

// The file is compressed, so it is what comes out of it that is searched.
func TestNoTokenIsInARecording(t *testing.T) {
	shop(t)
	run(t, "resize orders --max 8").exits(0)
	file := filepath.Join(t.TempDir(), "shop.lifeguard")
	run(t, "record --duration 1ms", file).exits(0)
	r, err := record.Open(file)
	check(t, err)
	defer func() { check(t, r.Close()) }()
	var all strings.Builder
	_, end := r.Span()
	check(t, r.Cursor(0).Advance(end, func(m protocol.Message) { check(t, json.NewEncoder(&all).Encode(m)) }))
	if text := all.String(); !strings.Contains(text, "lifeguardctl") || strings.Contains(text, token) || strings.Contains(text, "view-token") {
		t.Errorf("the recording holds %s", text)
	}
}

func TestTopWithoutATerminal(t *testing.T) {
	shop(t)
	run(t, "top --duration 10ms").exits(0).prints("orders healthy")
	watching := launch(t, nil, "top", "--json", "--interval", "10ms")
	watching.out.await(t, `"maxWorkers":4`)
	run(t, "resize orders --max 9").exits(0)
	watching.out.await(t, `"maxWorkers":9`)
	watching.signal()
	for line := range strings.Lines(watching.exits(0).out.String()) {
		if !json.Valid([]byte(line)) {
			t.Fatalf("not JSON: %s", line)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const nasty = "a\x1b[2J\x1b]0;x\a\u009b31m\r\u202e\x7fz"
	isolate(t)
	p := agenttest.Pool(nasty, 1, 1, 1)
	p.Scheduler, p.Jobs = true, []protocol.Job{{Name: nasty, Kind: nasty, LastError: nasty}}
	p.Diagnosis = protocol.Diagnosis{Verdict: nasty, Summary: nasty, Advice: nasty}
	agenttest.NamedWork(&p, nasty, 1, time.Second, time.Second)
	p.Tasks[0].Failed, p.Errors = 1, []protocol.ErrorCount{{Task: nasty, Text: nasty, Count: 1}}
	p.Panic = &protocol.Panic{Task: nasty, Text: nasty, Calls: []protocol.Call{{Func: nasty, File: nasty}}}
	a := agenttest.Start(t, p)
	a.Step(nil)
	a.Emit(protocol.Event{Pool: nasty, Alert: &protocol.Alert{Kind: nasty, Summary: nasty}})
	a.Emit(protocol.Event{Pool: nasty, Change: &protocol.Change{From: nasty, Note: nasty, Status: nasty}})
	a.Emit(protocol.Event{Pool: nasty, Stacks: &protocol.Workers{
		Workers: []protocol.Worker{{Name: nasty, TaskID: 1, Task: nasty}},
		Stacks:  []protocol.Stack{{Workers: []string{nasty}, Calls: []protocol.Call{{Func: nasty, File: nasty}}}},
	}})
	a.Script(agenttest.Refuse(nasty))
	t.Setenv("LIFEGUARD_ADDR", a.Addr())
	t.Setenv("LIFEGUARD_TOKEN", agenttest.Token)

	invocations := []*invocation{run(t, "list"), run(t, "list --json"), run(t, "stats nope"), run(t, "export", nasty)}
	for _, line := range []string{
		"stats", "top --duration 1ms", "diagnose", "tasks", "errors", "times", "jobs", "history", "alerts", "changes", "workers --captured", "renew",
	} {
		invocations = append(invocations, run(t, line, nasty), run(t, line, nasty, "--json"))
	}
	for _, i := range invocations {
		all := i.out.String() + i.log.String()
		if i.status == 2 || all == "" || strings.ContainsFunc(all, func(r rune) bool {
			return r != '\n' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
		}) {
			t.Errorf("%q: status %d and %q", i.args, i.status, all)
		}
	}
	if got := decode[stats](run(t, "stats --json")).Pools[0].Name; got != nasty {
		t.Errorf("JSON changed the name to %q", got)
	}
}

func TestCompletion(t *testing.T) {
	isolate(t)
	serve(t, agent.Config{}, newPool(t, "orders", pool.Fixed(1, 1)), newPool(t, "mail", pool.Fixed(1, 1)), newPool(t, "o$(date)", pool.Fixed(1, 1)))
	for line, want := range map[string]string{
		"resize o":              "orders\n:4\n",
		"stats --app shop m":    "mail\n:4\n",
		"stats --app nope m":    ":4\n",
		"stats --app s":         "shop\n:4\n",
		"set orders --growth e": "eager\nqueue-first\n:4\n",
	} {
		if got := run(t, "__complete "+line).exits(0).out.String(); got != want {
			t.Errorf("%s: offered %q, want %q", line, got, want)
		}
	}
	run(t, "completion bash").exits(0).prints("__start_lifeguardctl")
}

// Every example, in --help and in the manual, has to be a command that parses.
func TestExamplesParse(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/lifeguardctl.md")
	check(t, err)
	examples := string(manual)
	var gather func(*cobra.Command)
	gather = func(cmd *cobra.Command) {
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		if !strings.Contains(string(manual), strings.TrimPrefix(cmd.CommandPath(), "lifeguardctl ")) {
			t.Errorf("the manual leaves out %s", cmd.CommandPath())
		}
		examples += "\n" + cmd.Example
		for _, sub := range cmd.Commands() {
			gather(sub)
		}
	}
	gather(ctl.Command())
	for line := range strings.Lines(examples) {
		rest, ok := strings.CutPrefix(strings.TrimLeft(line, "$ "), "lifeguardctl ")
		if !ok || !strings.HasPrefix(line, "$ ") && !strings.HasPrefix(line, "  ") {
			continue
		}
		root := ctl.Command()
		root.InitDefaultCompletionCmd()
		cmd, args, err := root.Find(strings.Fields(rest[:strings.IndexAny(rest+"#", "|>#")]))
		if err == nil {
			err = cmd.ParseFlags(args)
		}
		if err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if err != nil {
			t.Errorf("%s: %v", strings.TrimSpace(line), err)
		}
	}
}

func TestAPoolShowsWhatIsLockedWaitingAndFailing(t *testing.T) {
	a := steady(t)
	a.Step(func(f *protocol.Frame) {
		p := &f.Pools[0]
		p.Locked, p.Active, p.Waiting = []protocol.SettingKey{protocol.SettingRejection}, 2, 3
		p.Tasks = append(slices.Clone(p.Tasks), protocol.Task{Name: "export", Running: 1, LongestRunning: time.Minute, LastError: "disk full"})
		f.Process.HostCPU, f.Process.ChildCPU = new(3.5), new(3.0)
	})
	run(t, "stats orders").exits(0).prints("orders healthy 2+3 ", "Locked by the application: rejection", "3 waiting for their own pool")
	run(t, "tasks orders").exits(0).prints(" 1 1 min", "export last failed with: disk full")
	run(t, "process").exits(0).prints("3 in child processes", "3.5 of 4 cores busy on the whole host")
}

func TestWhatASourceCannotReportIsNotZero(t *testing.T) {
	a := steady(t)
	a.Step(func(f *protocol.Frame) {
		f.Pools[0].Kind, f.Pools[0].Tasks = "sql", nil
		f.Pools[0].Lacks = protocol.Lacks{
			Figures:  []protocol.Figure{protocol.FigureQueued, protocol.FigureTasks, "failed", "panicked", "interrupted", "rejected"},
			Settings: []protocol.SettingKey{protocol.SettingCore}, Ops: []protocol.Op{protocol.OpWorkers},
		}
	})
	run(t, "stats orders").exits(0).prints(" – 4 –/10 ", "Settings: max 4,", "– waiting", "failed – –")
	run(t, "tasks orders").exits(0).prints("does not report")
	run(t, "workers orders").exits(1).says(`"sql" has no workers command`)
	if p := decode[stats](run(t, "stats --json").exits(0)).Pools[0]; p.Rejected != nil {
		t.Errorf("%d are rejected", *p.Rejected)
	}
}

func TestATaskThatIgnoresItsCancelIsMarked(t *testing.T) {
	_, p := shop(t)
	started, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	check(t, p.Execute(context.Background(), func(context.Context) error { close(started); <-release; return nil }))
	<-started
	id := decode[[]protocol.Workers](run(t, "workers orders --json").exits(0))[0].Workers[0].TaskID
	run(t, "cancel orders", fmt.Sprint(id)).exits(0).prints("once it notices")
	run(t, "workers orders").exits(0).prints("cancel requested", "Stacks taken at")
}

func TestSortingATable(t *testing.T) {
	isolate(t)
	pools := tenants(t, 11, 1)
	for range 2 {
		check(t, pools[9].Do(t.Context(), func(context.Context) error { return nil }))
	}
	serve(t, agent.Config{}, pools...)
	order := func(line string) string {
		return strings.Join(regexp.MustCompile(`(?m)^tenant-(?:2|9|10)\b`).FindAllString(run(t, line).exits(0).out.String(), -1), " ")
	}
	eventually(t, "the tasks to be counted", func() bool { return order("stats --sort Completed") == "tenant-9 tenant-2 tenant-10" })
	for line, want := range map[string]string{"stats": "tenant-2 tenant-9 tenant-10", "stats --sort name --reverse": "tenant-10 tenant-9 tenant-2"} {
		if got := order(line); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
	if i := run(t, "stats --sort co").exits(2).says(`"co" does not name one column`, "wait-p99"); i.out.String() != "" {
		t.Errorf("it printed:\n%s", &i.out)
	}
	run(t, "stats --sort pool --json").exits(2)
}

func TestReportIsWrittenLiveAndFromARecording(t *testing.T) {
	shop(t)
	t.Chdir(t.TempDir())
	run(t, "resize orders --max 8").exits(0)
	run(t, "record a.lifeguard --duration 100ms").exits(0)
	for line, want := range map[string]string{
		"report a.html": "<td>max 4 → 8</td>",
		"report ORDERS b.MD --replay a.lifeguard": "| orders | max 4 → 8 | applied |",
	} {
		run(t, line).exits(0).prints("Wrote")
		content, err := os.ReadFile(regexp.MustCompile(`\w+\.\w+`).FindString(line))
		if check(t, err); !strings.Contains(string(content), want) {
			t.Errorf("%s: %q is missing from:\n%s", line, want, content)
		}
	}
	run(t, "report -").exits(0).prints("# Report on shop")
	run(t, "report a.html").exits(1).says("a.html exists already")
	run(t, "report orders").exits(2).says("ends in .html, or in .md")
	run(t, "report mail c.html").exits(1).says(`no pool is named "mail"`)
	if _, err := os.Stat("c.html"); err == nil {
		t.Error("a report that failed left a file")
	}
}
