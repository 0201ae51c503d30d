package top

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// Config says what to show, and where.
type Config struct {
	Monitor  *viewer.Monitor
	Replay   *viewer.Replay   // if Monitor is a recording's
	Pools    []viewer.PoolKey // to start with, if any: the page of one, or a list of namesakes
	Interval time.Duration    // between updates
	In       io.Reader
	Out      io.Writer
}

// Run takes over the terminal until the user quits or ctx ends.
func Run(ctx context.Context, c Config) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	program := tea.NewProgram(newModel(ctx, c), tea.WithInput(c.In), tea.WithOutput(c.Out), tea.WithoutSignalHandler(), tea.WithFPS(30))
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	return err
}

// The lengths of time that the charts can show.
var chartLengths = []time.Duration{time.Minute, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour}

type model struct {
	Config
	ctx           context.Context
	now           func() time.Time
	width, height int

	// The screen is drawn from these, and keys act on them, never on what the
	// monitor has learnt since.
	pools    []viewer.Pool  // those that pass the filter, in order
	selected viewer.PoolKey // not a row, so that it stays selected as rows move
	events   []viewer.Event // of the selected pool
	recent   viewer.Rollout // the change among them that is on show
	touched  bool           // a key was pressed, so the selection no longer goes to trouble by itself
	filter   string
	order    int // in orders

	open   bool // on the selected pool's page
	tab    int  // in tabs
	scroll int
	zoom   int       // in chartLengths
	paused time.Time // where the charts end, unless they are live
	help   bool
	looks  []viewer.Look // at the selected pool's workers, one for each instance

	prompt     *prompt
	proposal   *change.Report // waits for a yes: a preview, or an attempt that failed somewhere
	answerFrom time.Time      // a yes that comes sooner was typed before the proposal could be read
	busy       bool           // a command is on its way
	notice     view.Styled    // stays until the next key
}

type (
	tick   struct{}
	update func(*model) tea.Cmd // the end of work done in the background
)

func newModel(ctx context.Context, c Config) *model {
	m := &model{Config: c, ctx: ctx, now: time.Now, width: 80, height: 24}
	if len(c.Pools) == 1 {
		m.selected, m.open = c.Pools[0], true
	} else if len(c.Pools) > 1 {
		m.filter = c.Pools[0].Name
	}
	m.refresh()
	return m
}

func (m *model) Init() tea.Cmd {
	return tea.Tick(m.Interval, func(time.Time) tea.Msg { return tick{} })
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 { // a serial line may not know its size
			m.width, m.height = msg.Width, msg.Height
		}
	case tick:
		cmd = m.Init()
		if alerts := m.Monitor.TakeAlerts(); len(alerts) > 0 {
			m.announce(alerts[len(alerts)-1])
		}
	case update:
		cmd = msg(m)
	case tea.KeyPressMsg:
		m.touched = true
		cmd = m.press(msg)
	case tea.PasteMsg:
		if m.prompt != nil {
			m.prompt.text += msg.Content
		}
	default:
		return m, nil
	}
	m.refresh()
	return m, cmd
}

func (m *model) announce(e viewer.Event) {
	tone := view.Bad
	if e.Alert.Recovered {
		tone = view.Good
	}
	m.notice = tone.Of(say.Clock(e.Time) + " " + e.Pool + ": " + e.String())
}

var orders = []struct {
	name    string
	compare func(a, b *viewer.Pool) int
}{
	{"name", func(_, _ *viewer.Pool) int { return 0 }}, // as the monitor gives them
	{"verdict", viewer.WorstFirst},
	{"queued tasks", func(a, b *viewer.Pool) int { return cmp.Compare(b.Queued, a.Queued) }},
	{"p99 wait", func(a, b *viewer.Pool) int { return cmp.Compare(b.Current.Wait.P99, a.Current.Wait.P99) }},
	{"throughput", func(a, b *viewer.Pool) int { return cmp.Compare(b.Current.Succeeded, a.Current.Succeeded) }},
}

func (m *model) refresh() {
	m.pools = slices.DeleteFunc(m.Monitor.Pools(), func(p viewer.Pool) bool { return !p.Matches(m.filter) })
	slices.SortStableFunc(m.pools, func(a, b viewer.Pool) int { return orders[m.order].compare(&a, &b) })
	if p := m.pool(); !m.open && len(m.pools) > 0 {
		worst := viewer.ByHarm(m.pools)[0]
		if !m.touched && worst.InTrouble() && (p == nil || !p.InTrouble() || p.Echoes()) {
			m.selected = worst.Key
		} else if p == nil {
			m.selected = m.pools[0].Key
		}
	}
	m.events, m.recent = nil, nil
	if p := m.pool(); p != nil {
		m.events = m.Monitor.Events(p.Name, p.Scope...)
		m.recent = viewer.RecentChange(m.Monitor.Changes(p), m.Monitor.Now())
	}
}

// pool is the selected one, or nil if it is gone.
func (m *model) pool() *viewer.Pool {
	if row := m.row(); row >= 0 {
		return &m.pools[row]
	}
	return nil
}

// row is the selected pool's place, or -1 if it is gone.
func (m *model) row() int {
	return slices.IndexFunc(m.pools, func(p viewer.Pool) bool { return p.Key == m.selected })
}
