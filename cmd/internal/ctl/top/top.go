package top

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// Config says what to show, and where.
type Config struct {
	Monitor  *viewer.Monitor
	Replay   *viewer.Replay // if Monitor is a recording's
	Pool     string         // whose page to start on, if any
	Interval time.Duration  // between updates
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
var spans = []time.Duration{time.Minute, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour}

type model struct {
	Config
	ctx           context.Context
	width, height int

	pools    []viewer.Pool // those that pass the filter, in order
	selected string        // a pool's name, so that it stays selected as rows move
	touched  bool          // a key was pressed, so the selection no longer goes to trouble by itself
	filter   string
	order    int // in orders

	open   bool // on the selected pool's page
	tab    int  // in tabs
	scroll int
	span   int       // in spans
	paused time.Time // where the charts end, unless they are live
	help   bool
	looks  []look // at the selected pool's workers, one for each instance

	prompt   *prompt
	proposal *proposal
	busy     bool      // a command is on its way
	notice   view.Span // stays until the next key
}

type (
	tick   struct{}
	update func(*model) // the end of work done in the background
)

func newModel(ctx context.Context, c Config) *model {
	m := &model{Config: c, ctx: ctx, selected: c.Pool, open: c.Pool != "", width: 80, height: 24}
	m.refresh()
	return m
}

func unhealthy(p viewer.Pool) bool { return viewer.Severity(p.Diagnosis.Verdict) > 0 }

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
		msg(m)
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
	m.notice = tone.Of(view.Clock(e.Time) + " " + e.Pool + ": " + e.String())
}

var orders = []struct {
	name string
	size func(viewer.Pool) float64 // the largest comes first
}{
	{"name", func(viewer.Pool) float64 { return 0 }},
	{"verdict", func(p viewer.Pool) float64 { return float64(viewer.Severity(p.Diagnosis.Verdict)) }},
	{"queued tasks", func(p viewer.Pool) float64 { return float64(p.Queued) }},
	{"p99 wait", func(p viewer.Pool) float64 { return float64(p.Current.Wait.P99) }},
	{"throughput", func(p viewer.Pool) float64 { return p.Current.Completed() }},
}

func (m *model) refresh() {
	filter := strings.ToLower(strings.TrimSpace(m.filter))
	m.pools = slices.DeleteFunc(m.Monitor.Pools(), func(p viewer.Pool) bool { return !strings.Contains(strings.ToLower(p.Name), filter) })
	if size := orders[m.order].size; m.order > 0 {
		slices.SortStableFunc(m.pools, func(a, b viewer.Pool) int { return cmp.Compare(size(b), size(a)) })
	}
	if i := slices.IndexFunc(m.pools, unhealthy); i >= 0 && !m.open && !m.touched {
		m.selected = m.pools[i].Name
	}
	if m.row() < 0 && !m.open && len(m.pools) > 0 {
		m.selected = m.pools[0].Name
	}
}

// row is the selected pool's place, or -1 if it is gone.
func (m *model) row() int {
	return slices.IndexFunc(m.pools, func(p viewer.Pool) bool { return p.Name == m.selected })
}
