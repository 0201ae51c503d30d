package report

import (
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/record"
)

var start = time.Date(2027, 1, 2, 10, 0, 0, 0, time.Local)

func at(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }

// A stage records what one instance does, a sample a second, at times that a test knows exactly.
type stage struct {
	t      testing.TB
	stream *record.Stream
	frame  *protocol.Frame
	events uint64
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stage) boot(name, run string, now time.Time, pools ...protocol.Pool) {
	s.frame = &protocol.Frame{Run: run, Seq: 1, Time: now, Pools: pools}
	s.must(s.stream.Write(protocol.Message{Hello: &protocol.Hello{Name: name, Host: "node-7", PID: 41, Run: run, Started: now, Interval: time.Second}}))
	s.must(s.stream.Write(protocol.Message{Frame: s.frame}))
}

// until has each pool finish 10 tasks a second up to a time, unless edit says otherwise.
func (s *stage) until(second int, edit func(*protocol.Pool)) {
	for s.frame.Time.Before(at(second)) {
		next := agenttest.Next(s.frame)
		next.Time = s.frame.Time.Add(time.Second)
		for i := range next.Pools {
			p := &next.Pools[i]
			before := p.Diagnosis
			p.Queued, p.Diagnosis = 0, protocol.Diagnosis{Verdict: protocol.Healthy}
			if agenttest.NamedWork(p, "charge", 10, time.Millisecond, 20*time.Millisecond); edit != nil {
				edit(p)
			}
			if p.Diagnosis.Since = before.Since; p.Diagnosis.Verdict != before.Verdict {
				p.Diagnosis.Since = next.Time
			}
		}
		s.frame = next
		s.must(s.stream.Write(protocol.Message{Frame: next}))
	}
}

func (s *stage) log(e protocol.Event) {
	s.events++
	e.ID, e.Run, e.Time = s.events, s.frame.Run, s.frame.Time
	s.must(s.stream.Write(protocol.Message{Event: &e}))
}

func pools(names ...string) (all []protocol.Pool) {
	for _, name := range names {
		all = append(all, agenttest.Pool(name, 4, 4, 100))
	}
	return all
}

// recorded returns the path of a recording with an instance for each play.
func recorded(t testing.TB, plays ...func(*stage)) string {
	path := filepath.Join(t.TempDir(), "incident.lifeguard")
	w, err := record.Create(path)
	s := &stage{t: t}
	s.must(err)
	for _, play := range plays {
		play(&stage{t: t, stream: w.Stream()})
	}
	s.must(w.Close())
	return path
}

func replayed(t testing.TB, plays ...func(*stage)) *viewer.Monitor {
	replay, err := viewer.SkimReplay(recorded(t, plays...), viewer.Retention)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(replay.Close)
	return replay.Monitor
}

func written(t testing.TB, m *viewer.Monitor, s Subject, f Format) string {
	t.Helper()
	r, err := Gather(t.Context(), m, s)
	var b strings.Builder
	if err == nil {
		err = r.Write(&b, f)
	}
	if err != nil {
		t.Fatal(err)
	}
	return b.String()
}

var tags = regexp.MustCompile(`(?s)<style>.*</style>|<[^>]*>`)

// read is the report as a browser shows it.
func read(t *testing.T, m *viewer.Monitor, s Subject) string {
	t.Helper()
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(written(t, m, s, HTML), " "))), " ")
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", part, text)
		}
	}
}

func ill(pool string, d protocol.Diagnosis) func(*protocol.Pool) {
	return func(p *protocol.Pool) {
		if p.Name == pool {
			p.Diagnosis, p.Queued = d, 100
			p.Rejected += 30
		}
	}
}

var overloaded = ill("orders", protocol.Diagnosis{Verdict: protocol.Undersized, Summary: "All 4 workers are busy.", Advice: "Raise the pool to 16 workers."})

func TestAPoolThatHasRecoveredIsToldFromTheStart(t *testing.T) {
	m := replayed(t, func(s *stage) {
		s.boot("shop", "a", start, pools("mail", "orders")...)
		s.until(100, nil)
		s.until(110, overloaded)
		s.log(protocol.Event{Pool: "orders", Stacks: &protocol.Workers{Stacks: []protocol.Stack{{Count: 4, Calls: []protocol.Call{{Func: "main.charge", File: "pay.go", Line: 7}}}}}})
		s.until(160, overloaded)
		s.log(protocol.Event{Pool: "orders", Change: &protocol.Change{
			Op: protocol.OpSet, From: "ops", Old: protocol.Settings{MaxWorkers: 4}, New: protocol.Settings{MaxWorkers: 16}, Status: protocol.Applied,
			Before: &protocol.Effect{Arrivals: 40, Successes: 10, WaitP99: 2 * time.Second}, After: &protocol.Effect{Arrivals: 40, Successes: 40, WaitP99: time.Millisecond},
		}})
		s.until(200, nil)
	})
	wantInOrder(t, read(t, m, Subject{}),
		"recovered Trouble began at 10:01:41 in orders: undersized. It was over at 10:02:41, after 1 min.",
		"a recording: 1 instance on node-7", "10:01:41, orders: undersized. All 4 workers are busy.", "1800 never ran", "100 tasks queued",
		"10:02:40, orders: max 4 → 16. By ops; applied. Successes went from 10/s to 40/s", "no pool here is in trouble",
		"Timeline", "10:02:41 orders healthy", "Changes", "10/s → 40/s 2 s → 1 ms",
		"Pool orders", "Raise the pool to 16 workers.", "Throughput", "rejected 30", "Spread of run times", "charge 100%", "main.charge pay.go:7")
	wantInOrder(t, written(t, m, Subject{}, Markdown),
		"**recovered**: Trouble began at 10:01:41", "| 10:02:40 | orders | max 4 → 16 | applied |", "| Queue | queued | `▕", "█", "```text\n4 workers")
	if text := read(t, m, Subject{Since: 20 * time.Second}); strings.Contains(text, "undersized") {
		t.Errorf("the last 20 s have the earlier trouble:\n%s", text)
	}
}

func TestALimitsMoveIsDatedAndAnUndoFollowsTheEffectOfItsTrial(t *testing.T) {
	m := replayed(t, func(s *stage) {
		s.boot("shop", "a", start, pools("orders")...)
		s.until(20, overloaded)
		s.log(protocol.Event{Pool: "orders", Change: &protocol.Change{
			Op: protocol.OpSet, From: "ops", New: protocol.Settings{MaxWorkers: 16}, Status: protocol.Undone, Note: "undone by dev",
			Before: &protocol.Effect{Successes: 10}, After: &protocol.Effect{Arrivals: 40, Successes: 40},
		}})
		s.until(40, func(p *protocol.Pool) {
			p.Adaptive = protocol.Adaptive{Limit: 11, Settled: 8, Previous: 20, Reason: "saturated", Age: 5 * time.Second}
		})
	})
	wantInOrder(t, read(t, m, Subject{}), "By ops. Successes went from 10/s to 40/s, with 40/s arriving. Undone by dev.",
		"Pool orders", "The adaptive limit fell from 20 to 8, at 10:00:35, because fewer workers got as much done.")
}

func TestTheCauseComesFirstAndABlipDoesNotTakeTheHeadline(t *testing.T) {
	heldUp := ill("api", protocol.Diagnosis{Verdict: protocol.Downstream, Culprit: protocol.Culprit{Kind: protocol.CulpritPool, Pool: "orders"}})
	m := replayed(t, func(s *stage) {
		s.boot("shop", "a", start, pools("api", "mail", "orders")...)
		s.until(10, nil)
		s.until(13, ill("mail", protocol.Diagnosis{Verdict: protocol.SlowTasks}))
		s.until(100, nil)
		s.until(103, heldUp)
		s.until(130, func(p *protocol.Pool) { heldUp(p); overloaded(p) })
	})
	wantInOrder(t, read(t, m, Subject{}), "ongoing Trouble began at 10:01:41 in orders: undersized. It held up api. It is not over, 29 s later. There was shorter trouble earlier, in mail.",
		"10:00:11, mail: slow-tasks", "orders: undersized", "api: downstream", "orders is still in trouble")
	if text := read(t, m, Subject{Pools: []viewer.PoolKey{{App: "shop", Name: "api"}}}); !strings.Contains(text, "Pool orders") || strings.Contains(text, "mail") {
		t.Errorf("a report on api should have the pool that held it up, and no other:\n%s", text)
	}
}

func TestWhatWasNotSeenToRecoverIsNotCalledRecovered(t *testing.T) {
	sound := func(s *stage) {
		s.boot("shop-1", "a", start, pools("orders")...)
		s.until(120, nil)
	}
	dies := func(s *stage) {
		s.boot("shop-2", "b", start, pools("orders")...)
		s.until(30, nil)
		s.until(60, overloaded)
	}
	text := read(t, replayed(t, sound, dies), Subject{})
	wantInOrder(t, text, "It was not seen to recover.", "undersized on shop-2", "It had not recovered by 10:01:00", "Nothing current is known of shop-2.")
	if strings.Contains(text, "recovered Trouble") {
		t.Errorf("the status is recovered:\n%s", text)
	}

	wantInOrder(t, read(t, replayed(t, func(s *stage) {
		dies(s)
		s.boot("shop-2", "c", at(70), pools("orders")...)
		s.until(120, nil)
	}), Subject{}), "It had not recovered by 10:01:00", "10:01:10, shop-2: restarted.", "no pool here is in trouble", "marks a restart")
}

func TestAnIncidentKeepsItsOwnErrorAndItsChangesThroughARestart(t *testing.T) {
	failing := func(id int, text string) func(*protocol.Pool) {
		return func(p *protocol.Pool) {
			p.Diagnosis.Verdict, p.Failed = protocol.Failing, p.Failed+5
			p.Errors = []protocol.ErrorCount{{ID: 1, Task: "charge", Text: "yesterday's", Count: 9000}, {ID: id, Task: "charge", Text: text, Count: p.Failed}}
		}
	}
	resize := func(from string, status protocol.ChangeStatus) protocol.Event {
		return protocol.Event{Pool: "orders", Change: &protocol.Change{Op: protocol.OpSet, From: from, Old: protocol.Settings{MaxWorkers: 4}, New: protocol.Settings{MaxWorkers: 9}, Status: status}}
	}
	text := read(t, replayed(t, func(s *stage) {
		s.boot("shop", "a", start, pools("orders")...)
		s.until(30, failing(2, "bank is down"))
		s.log(resize("ops", protocol.Undone))
		s.until(70, nil)
		s.until(90, failing(3, "disk is full"))
		s.boot("shop", "b", at(91), pools("orders")...)
		s.log(resize(protocol.FromStateFile, protocol.Lost))
		s.until(120, nil)
	}), Subject{})
	wantInOrder(t, text, "The commonest error was “bank is down”", "By ops.", "It was undone.", "The commonest error was “disk is full”", "restarted", "orders lost change max 4 → 9")
	if _, changes, _ := strings.Cut(text, "Wait p99"); strings.Contains(changes, "lost in a restart") {
		t.Errorf("a change that was not made has an effect:\n%s", changes)
	}
}

func TestTheTimelineJoinsOnlyWhatIsTheSameOnSeveralInstances(t *testing.T) {
	instance := func(name string) func(*stage) {
		return func(s *stage) {
			s.boot(name, name, start, pools("orders")...)
			s.until(9, nil)
			s.log(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Kind: protocol.AlertStall, Summary: "Stalled."}})
			s.log(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Kind: protocol.AlertQueueWait, Summary: "Late."}})
		}
	}
	wantInOrder(t, read(t, replayed(t, instance("shop-1"), instance("shop-2")), Subject{}), "ongoing orders raised an alert", "and 1 more alert Stalled.", "and 1 more alert Late.")
}

func TestALineIsBrokenWhereNothingIsKnown(t *testing.T) {
	p := &plot.Plot{Gaps: []bool{false, false, true, false, false}}
	for i := range p.Gaps {
		p.Times = append(p.Times, at(i).UnixNano())
	}
	d := drawing{frame: frame{from: at(0), to: at(4)}, plot: p, ruler: plot.RulerUpTo(2)}
	got := d.shapes(plot.Series{Values: []float32{0, 1, 2, plot.Unknown, 1}}, plot.Blue)[0].Path
	if want := "M0 120 100 60 h0M200 0 h0M400 60 h0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAQuietTimeAndASingleSampleAreReportedAsSuch(t *testing.T) {
	for seconds, want := range map[int]string{0: "There is no history to draw.", 30: "Throughput"} {
		wantInOrder(t, read(t, replayed(t, func(s *stage) {
			s.boot("shop", "a", start, agenttest.Pool("orders", 1, 1, 1), agenttest.Database("db", 4, 0))
			s.until(seconds, nil)
		}), Subject{}), "No pool was seen with an unhealthy verdict", want)
	}
	if _, err := Gather(t.Context(), replayed(t, func(s *stage) { s.boot("shop", "a", start) }), Subject{}); err == nil {
		t.Error("an app with no pools got a report")
	}
}

func TestACancelHasItsEffectFromTheHistory(t *testing.T) {
	wantInOrder(t, read(t, replayed(t, func(s *stage) {
		s.boot("shop", "a", start, pools("orders")...)
		s.until(30, overloaded)
		s.log(protocol.Event{Pool: "orders", Change: &protocol.Change{Op: protocol.OpCancelTasks, From: "ops", Status: protocol.Applied}})
		s.until(60, func(p *protocol.Pool) { agenttest.Work(p, 15, time.Millisecond, time.Millisecond) })
	}), Subject{}), "Successes went from 10/s to 25/s")
}

const hostile = "<script>x</script> | [a](//b) ```\n# \x1b[2J\u202e"

func hostileApp(s *stage) {
	calls := []protocol.Call{{Func: hostile, File: hostile}}
	s.boot(hostile, "a", start, pools(hostile)...)
	s.until(20, func(p *protocol.Pool) {
		p.Diagnosis = protocol.Diagnosis{Verdict: hostile, Summary: hostile, Advice: hostile}
		agenttest.NamedWork(p, hostile, 1, 1, 1)
		p.Failed, p.Tasks[1].Failed = p.Failed+1, p.Tasks[1].Failed+1
		p.Errors = []protocol.ErrorCount{{Task: hostile, Text: hostile, Count: 1, Last: at(9)}}
		p.Panic = &protocol.Panic{Task: hostile, Text: hostile, Time: at(9), Calls: calls}
	})
	s.log(protocol.Event{Pool: hostile, Alert: &protocol.Alert{Kind: hostile, Summary: hostile}})
	s.log(protocol.Event{Pool: hostile, Change: &protocol.Change{Op: protocol.OpSet, From: hostile, Note: hostile, Status: hostile}})
	s.log(protocol.Event{Pool: hostile, Stacks: &protocol.Workers{Stacks: []protocol.Stack{{Count: 1, Workers: []string{hostile}, Calls: calls}}}})
	s.until(21, func(p *protocol.Pool) {
		p.Diagnosis = protocol.Diagnosis{Verdict: protocol.Stuck, Summary: hostile, Advice: hostile}
	})
}

func TestUsersTextStaysText(t *testing.T) {
	m := replayed(t, hostileApp)
	p := &m.Pools()[0]
	page, markdown := written(t, m, Subject{}, HTML), written(t, m, Subject{}, Markdown)
	prose := regexp.MustCompile("(?s)\n``````text\n.*?\n``````\n").ReplaceAllString(markdown, "")
	clips := Verdicts(m, p) + Panic(m, p.Name, m.Errors(p.Name).Panic) + Stacks(m, viewer.Only(m.Events(""), viewer.Event.IsCapture)[0].Look())
	for _, tt := range []struct {
		name, text string
		never      []string
	}{
		{"HTML", page, []string{"<script", "ZgotmplZ", "NaN", "src=", "url(", `href="http`}},
		{"Markdown", prose, []string{"<script", "; | [", " [a]", "```"}},
		{"the clipboard", clips, nil},
	} {
		for _, bad := range append(tt.never, "\x1b", "\u202e", "\n# \ufffd") {
			if i := strings.Index(tt.text, bad); i >= 0 {
				t.Errorf("%s has %q in %q", tt.name, bad, tt.text[max(0, i-60):min(len(tt.text), i+60)])
			}
		}
	}
	wantInOrder(t, read(t, m, Subject{}), "Errors", "<script>x</script> | [a](//b)", "The latest panic", "Stacks at")
}

func TestMarkdownIsEscapedOnlyWhereItWouldMeanSomething(t *testing.T) {
	for text, want := range map[string]string{
		"create_invoice at 10:01:41, 4 → 8 (50%).": "create_invoice at 10:01:41, 4 → 8 (50%).",
		"_a_ __b__ *c* ~d~ `e` $f$":                "\\_a\\_ \\_\\_b\\_\\_ \\*c\\* \\~d\\~ \\`e\\` \\$f\\$",
		"![a](https://b) www.c @d #1 :fire:":       `!\[a\](https:\//b) www\.c \@d \#1 :fire\:`,
		"    - a|b\\":                              `\- a\|b\\`,
		"5.3 s":                                    "5.3 s",
		"1. <b>&amp;":                              `1\. &lt;b&gt;&amp;amp;`,
	} {
		if got := markdownText(text); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestACopyNamesItsAppHostAndTime(t *testing.T) {
	instance := func(name string, edit func(*protocol.Pool)) func(*stage) {
		return func(s *stage) {
			s.boot(name, name, start, pools("orders")...)
			s.until(9, edit)
		}
	}
	m := replayed(t, instance("shop-1", nil), instance("shop-2", overloaded))
	want := "Pool orders of shop-2 on node-7 (pid 41), at 2027-01-02 10:00:09 " + zone(start) + "\n" +
		"undersized since 10:00:01: All 4 workers are busy.\nAdvice: Raise the pool to 16 workers.\n"
	if got := Verdicts(m, &m.Pools()[0]); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

// storm is 15 minutes in which every pool is in trouble, with times of all lengths.
func storm(n int) func(*stage) {
	return func(s *stage) {
		var names []string
		for i := range n {
			names = append(names, fmt.Sprint("tenant-", i))
		}
		s.boot("shop", "a", start, pools(names...)...)
		s.until(900, func(p *protocol.Pool) {
			p.Diagnosis, p.Queued = protocol.Diagnosis{Verdict: protocol.Undersized}, int(s.frame.Seq*37%100)
			for d := time.Microsecond << (s.frame.Seq % 4); d < time.Minute; d *= 16 {
				agenttest.Work(p, 1+s.frame.Seq%7, d, d)
			}
		})
	}
}

func TestAReportOfManySickPoolsIsUnder2MB(t *testing.T) {
	page := written(t, replayed(t, storm(mostDetailed+1)), Subject{}, HTML)
	if sections := strings.Count(page, "<h2>Pool "); sections != mostDetailed || len(page) > 2_000_000*3/4 { // the rest is for stacks
		t.Errorf("it has %d pools' sections in %d bytes", sections, len(page))
	}
}

func BenchmarkReportOf50PoolsFromARecording(b *testing.B) {
	path := recorded(b, storm(50))
	for b.Loop() {
		replay, err := viewer.SkimReplay(path, viewer.Retention)
		if err != nil {
			b.Fatal(err)
		}
		n := len(written(b, replay.Monitor, Subject{}, HTML))
		b.ReportMetric(float64(n), "bytes")
		replay.Close()
	}
}

func TestAPeakBetweenTwoSamplesIsReported(t *testing.T) {
	m := replayed(t, func(s *stage) {
		s.boot("shop", "a", start, pools("orders")...)
		s.until(100, nil)
		s.until(130, func(p *protocol.Pool) { overloaded(p); p.Queued, p.LargestQueued = 50, 75 })
	})
	wantInOrder(t, read(t, m, Subject{}), "75 tasks queued", "Pool orders", "queued 75")
}

func TestErrorsAndThePanicOutlastRestarts(t *testing.T) {
	failing := func(text string, panics bool) func(*protocol.Pool) {
		return func(p *protocol.Pool) {
			p.Failed, p.Tasks[0].Failed = p.Failed+1, p.Failed+1
			if p.Errors = []protocol.ErrorCount{{ID: 1, Task: "charge", Text: text, Count: p.Failed}}; panics {
				p.Panicked, p.Panic = 1, &protocol.Panic{Time: at(25), Task: "charge", Text: "panic: oops"}
			}
		}
	}
	m := replayed(t, func(s *stage) {
		s.boot("shop", "a", start, pools("orders")...)
		s.until(30, failing("bank is down", true))
		s.boot("shop", "b", at(40), pools("orders")...)
		s.until(50, failing("bank is down", false))
		s.boot("shop", "c", at(60), pools("orders")...)
		s.until(100, nil)
		s.until(110, failing("disk is full", false))
	})
	wantInOrder(t, read(t, m, Subject{}), "latest panic charge: panic: oops",
		"before a restart is not counted here", "Errors", "bank is down 40 80%", "disk is full 10 20%", "2 runs that have ended", "The latest panic In charge, on shop, at 10:00:25")
	if text := read(t, m, Subject{Since: 20 * time.Second}); strings.Contains(text, "bank is down") || strings.Contains(text, "oops") {
		t.Errorf("the last 20 s have the errors of earlier runs:\n%s", text)
	}
}

func TestAChangeToASourceHasItsWaitsForAnEffect(t *testing.T) {
	wantInOrder(t, read(t, replayed(t, func(s *stage) {
		s.boot("shop", "a", start, agenttest.Database("db", 4, 0))
		s.log(protocol.Event{Pool: "db", Change: &protocol.Change{
			Op: protocol.OpSet, Status: protocol.Applied,
			WaitsBefore: &protocol.WaitEffect{Rate: 90, Mean: time.Second}, WaitsAfter: &protocol.WaitEffect{None: true},
		}})
	}), Subject{}), "Before: 90/s waited, for 1 s each. After: nobody had to wait.", "Status Waits Mean wait", "applied 90/s → 0/s 1 s → 0 s")
}
