package gui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/windowtest"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// tenants has pools whose queues do not sort as their texts do: two read "120k".
func tenants(t *testing.T) *agenttest.Agent {
	a := app(t, "shop", agenttest.Pool("tenant-1", 2, 4, 200_000), agenttest.Pool("tenant-10", 2, 4, 200_000), agenttest.Pool("tenant-2", 2, 4, 200_000))
	a.Step(func(f *protocol.Frame) { f.Pools[0].Queued, f.Pools[1].Queued, f.Pools[2].Queued = 120_100, 120_400, 8 })
	return a
}

// rows gives what follows prefix in the labels below a title.
func (f *fixture) rows(title, prefix string) string {
	screen := f.screen()
	var rest []string
	for _, l := range screen[slices.IndexFunc(screen, func(l windowtest.Label) bool { return l.Text == title }):] {
		if after, ok := strings.CutPrefix(l.Text, prefix); ok {
			rest = append(rest, after)
		}
	}
	return strings.Join(rest, " ")
}

func TestHeadersSortByValueThenBackwardsThenAsAtFirst(t *testing.T) {
	a := tenants(t)
	f := open(t, Options{}, a)
	f.catchUp(a)
	for _, want := range []string{"1 2 10", "10 1 2", "2 1 10", "1 2 10"} {
		if got := f.rows("POOL", "tenant-"); got != want {
			t.Errorf("the tenants are %s, want %s", got, want)
		}
		f.tap("QUEUED / CAP")
	}
}

// tabTo presses Tab until a label has the keyboard.
func (f *fixture) tabTo(text string) {
	f.t.Helper()
	f.until(text+" to be enabled", func() bool { return !f.find(text).Disabled })
	for range 100 {
		if slices.ContainsFunc(f.screen(), func(l windowtest.Label) bool { return l.Focused && l.Text == text }) {
			return
		}
		f.win.Canvas().FocusNext()
	}
	f.t.Fatalf("Tab does not reach %q: %s", text, f.screen())
}

func TestTableIsWorkedByKeyboardAndItsCursorKeepsToItsRow(t *testing.T) {
	a := tenants(t)
	f := open(t, Options{}, a)
	f.catchUp(a)
	f.tabTo("POOL")
	for _, key := range []fyne.KeyName{fyne.KeyUp, fyne.KeyRight, fyne.KeyRight, fyne.KeyRight, fyne.KeyReturn, fyne.KeyDown, fyne.KeyDown} {
		f.key(key)
	}
	if got := f.rows("POOL", "tenant-"); got != "10 1 2" {
		t.Errorf("sorted by the queue, the tenants are %s", got)
	}
	kit.LetGo()
	edit(a, func(p *protocol.Pool) { p.Queued = 0 })
	f.catchUp(a)
	f.key(fyne.KeyReturn)
	if got := f.navigator.Scene().At.Pool.Name; got != "tenant-1" {
		t.Errorf("Enter opened %q, though the cursor was on tenant-1", got)
	}
}

func TestTrialIsKeptAndUndoneByKeyboard(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	advise(a, 9)
	f.tabTo("Try for 5 min")
	f.key(fyne.KeyReturn)
	f.tabTo("Keep")
	f.key(fyne.KeySpace)
	f.shows("orders: keep")
	f.revise(a, func(c *protocol.Change) { c.Status = protocol.Applied })
	f.until("Keep to go, and the keyboard with it", func() bool { return f.win.Canvas().Focused() == nil })
	f.press(fyne.Key3)
	f.tabTo("WHEN")
	f.key(fyne.KeyRight)
	f.key(fyne.KeyReturn)
	f.sent(a, "set orders max 9 for 5m0s; keep orders #1; undo orders #1")
}

func TestKeyboardStaysInItsRowWhenKeepGoes(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	advise(a, 9)
	f.tap("Try for 5 min")
	f.find("Keep")
	f.press(fyne.Key3)
	f.tabTo("WHEN")
	for _, key := range []fyne.KeyName{fyne.KeyRight, fyne.KeyRight, fyne.KeyReturn} {
		f.key(key)
	}
	f.sent(a, "set orders max 9 for 5m0s; keep orders #1")
	f.revise(a, func(c *protocol.Change) { c.Status = protocol.Applied })
	f.until("Keep to go", func() bool {
		return !slices.ContainsFunc(f.screen(), func(l windowtest.Label) bool { return l.Text == "Keep" })
	})
	f.key(fyne.KeyRight)
	f.key(fyne.KeyReturn)
	f.sent(a, "set orders max 9 for 5m0s; keep orders #1; undo orders #1")
}

func TestAdviceButtonsLeaveTheWordsTheirRoomInTheSmallestWindow(t *testing.T) {
	a := shop(t)
	advise(a, 9)
	f := open(t, Options{}, a)
	f.shows("Try for 5 min")
	f.win.Resize(fyne.NewSize(leastWidth, leastHeight))
	f.until("the buttons to go below the finding", func() bool { return f.find("Try for 5 min").At.Y > f.find("The load takes 9 workers.").At.Y+10 })
	f.tap("orders")
	f.tap("Controls")
	f.lacks("Try for 5 min")
	f.tap("Hide controls")
	f.shows("Try for 5 min")
}

func TestLegendsAreWholeInTheSmallestWindow(t *testing.T) {
	a := shop(t)
	for range 40 {
		edit(a, func(p *protocol.Pool) {
			p.Outcomes = p.Outcomes.Add(protocol.Outcomes{Succeeded: 9, Failed: 9, Rejected: 9, Expired: 9, Withdrawn: 1, CallerRan: 9})
		})
	}
	f := openOrders(t, a)
	f.win.Resize(fyne.NewSize(leastWidth, leastHeight))
	f.refresh()
	f.shows("called off", "by caller")
	whole := func(when string) {
		windowtest.Walk(f.pages.pool.Charts.Content, func(o fyne.CanvasObject, _ fyne.Position) bool {
			isNote := func(s string) bool { return s == "log scale" || strings.HasPrefix(s, "tasks") }
			if text, ok := o.(*kit.Text); ok && !isNote(text.String()) && text.Size().Width < text.MinSize().Width {
				t.Errorf("%s, %q is cut", when, text)
			}
			return true
		})
	}
	whole("with six outcomes")
	f.tap("Controls")
	whole("beside the controls")
}

func TestCutNameHasATooltip(t *testing.T) {
	long := "payments-" + strings.Repeat("europe-west-", 4) + "primary"
	f := open(t, Options{}, app(t, "shop", agenttest.Pool(long, 2, 4, 10), agenttest.Pool("mail", 2, 4, 10)))
	count := func(text string) int { return strings.Count(f.screen().String(), text) }
	for text, tips := range map[string]int{long: 1, "mail": 0} {
		f.pointAway()
		before := count(text)
		if f.pointAt(text); count(text) != before+tips {
			t.Errorf("pointing at %q adds %d tooltips, want %d", text, count(text)-before, tips)
		}
	}
}

func TestPathsAreTypedAsPeopleHaveThem(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	path := f.record(a)
	for _, typed := range []string{path, "shop.lifeguard", " ~/shop.lifeguard\t", `"` + path + `"`, "file://" + path} {
		f.press(fyne.KeyO)
		f.enter(typed)
		f.tap("Close recording")
	}
	f.press(fyne.KeyO)
	for typed, want := range map[string]string{"": "type the path", "~": "is not a file", "missing": "missing: no such file"} {
		f.enter(typed)
		f.shows(want)
	}
}

func TestSavingReplacesAFileOnlyWithConsent(t *testing.T) {
	f := openOrders(t, shop(t))
	path := filepath.Join(f.home, "notes.csv")
	if err := os.WriteFile(path, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	f.press(fyne.KeyE)
	f.enter("notes")
	f.key(fyne.KeyReturn) // a second Enter does no harm
	if data, _ := os.ReadFile(path); string(data) != "mine" {
		t.Errorf("without consent the file became %q", data)
	}
	f.key(fyne.KeyReturn)
	f.tap("Replace")
	f.shows("rows to " + path)
}

func TestControlsFoldAwayInTheSmallestWindowAndComeWhenCalled(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.win.Resize(fyne.NewSize(leastWidth, leastHeight))
	f.refresh()
	f.lacks("Resize queue")
	f.setMax("9")
	f.sent(a, "set orders max 9")
	f.tap("Hide controls")
	f.lacks("Resize queue")
	f.tap("Controls")
	f.tap("Log")
	f.tap("Charts")
	f.lacks("Resize queue")
}

func TestMinimisedWindowDrawsNothingButStillNotifies(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.SetUnseen(true)
	advise(a, 9)
	a.Emit(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Kind: protocol.AlertStall, Summary: "slow"}})
	notifications := f.app.(*desktopApp).notifications
	f.until("the notification", func() bool { return len(notifications) > 0 })
	f.catchUp(a)
	f.lacks("undersized")
	if f.SetUnseen(false); !f.screen().Has("undersized") {
		t.Errorf("restored, the window shows old figures: %s", f.screen())
	}
}
