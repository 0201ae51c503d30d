package top

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
)

var keyHelp = [][2]string{
	{"↑ ↓ PgUp PgDn", "choose a pool, or scroll its page (also j, k, Home and End)"},
	{"Enter, Esc", "open the pool's page; go back"},
	{"← → 1-8", "move between a pool's tabs (also Tab)"},
	{"/  o", "filter the pools by name; change their order"},
	{"+  -  p", "zoom the charts in and out; pause them"},
	{"[ ]  { }", "move the charts or a recording by 5 s; by 1 min"},
	{"a", "apply the advice"},
	{"r  c", "resize the workers; change the queue's capacity"},
	{"s", "change any settings, such as: max-queue-wait 500ms, max 32"},
	{"l  P", "limit the workers of a task name; pause or resume the pool"},
	{"X", "cancel the running tasks of a name"},
	{"n", "renew the workers"},
	{"u  K", "undo the change on show, or else the newest; keep the trial"},
	{"A", "make the changes again that a restart has undone"},
	{"M", "mute the pool's alerts for a time, or unmute them"},
	{"x  Space", "on the workers tab: cancel a task; look again"},
}

// A prompt takes a line of text.
type prompt struct {
	label, text string
	accept      func(text string) tea.Cmd
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	m.notice = view.Styled{}
	switch {
	case name == "ctrl+c":
		return tea.Quit
	case name == "ctrl+z":
		return tea.Suspend
	case m.prompt != nil:
		return m.typeKey(key)
	case m.proposal != nil:
		return m.decide(name)
	case m.help:
		m.help = false
		return nil
	}
	switch name {
	case "q":
		return tea.Quit
	case "?", "h":
		m.help = true
	case "[", "]", "{", "}":
		m.seek(map[string]time.Duration{"[": -5 * time.Second, "]": 5 * time.Second, "{": -time.Minute, "}": time.Minute}[name])
	case "p":
		if m.paused.IsZero() && m.Replay == nil {
			m.paused = m.Monitor.Now()
		} else {
			m.paused = time.Time{}
		}
	case "+", "=":
		m.zoom = max(0, m.zoom-1)
	case "-":
		m.zoom = min(len(chartLengths)-1, m.zoom+1)
	case "a", "r", "c", "s", "n", "u", "K", "x", "l", "P", "X", "A", "M":
		return m.act(name)
	default:
		if m.open {
			return m.pageKey(name)
		}
		return m.listKey(name)
	}
	return nil
}

// move returns where a key takes position. The caller keeps it in bounds.
func (m *model) move(key string, position int) int {
	const far = 1 << 30
	page := max(1, m.height-10)
	return max(0, position+map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page, "home": -far, "g": -far, "end": far, "G": far,
	}[key])
}

func (m *model) listKey(key string) tea.Cmd {
	switch {
	case key == "/":
		m.prompt = &prompt{label: "Show pools whose name has: ", text: m.filter, accept: func(text string) tea.Cmd {
			m.filter = text
			return nil
		}}
	case key == "esc":
		m.filter = ""
	case key == "o":
		m.order = (m.order + 1) % len(orders)
	case len(m.pools) == 0:
	case key == "enter" || key == "right":
		m.open = true
		return m.turnTo(0)
	default:
		m.selected = m.pools[min(m.move(key, m.row()), len(m.pools)-1)].Key
	}
	return nil
}

func (m *model) pageKey(key string) tea.Cmd {
	switch key {
	case "esc", "backspace":
		m.open = false
	case "right", "tab":
		return m.turnTo((m.tab + 1) % len(tabs))
	case "left", "shift+tab":
		return m.turnTo((m.tab + len(tabs) - 1) % len(tabs))
	case "1", "2", "3", "4", "5", "6", "7", "8":
		return m.turnTo(int(key[0] - '1'))
	case "space":
		return m.turnTo(m.tab)
	default:
		m.scroll = m.move(key, m.scroll)
	}
	return nil
}

func (m *model) typeKey(key tea.KeyPressMsg) tea.Cmd {
	p := m.prompt
	switch key.String() {
	case "esc":
		m.prompt = nil
	case "enter":
		m.prompt = nil
		return p.accept(p.text)
	case "backspace":
		runes := []rune(p.text)
		p.text = string(runes[:max(0, len(runes)-1)])
	case "ctrl+u":
		p.text = ""
	default:
		p.text += key.Text
	}
	return nil
}

func (m *model) chartsEnd() time.Time {
	if m.paused.IsZero() {
		return m.Monitor.Now()
	}
	return m.paused
}

// seek moves a recording, or the charts of live agents.
func (m *model) seek(by time.Duration) {
	switch to := m.chartsEnd().Add(by); {
	case m.Replay != nil:
		if err := m.Replay.Seek(to); err != nil {
			m.fail(err)
		}
	case !to.Before(m.Monitor.Now()):
		m.paused = time.Time{}
	case to.Before(m.Monitor.Oldest()):
		m.paused = m.Monitor.Oldest()
	default:
		m.paused = to
	}
}

func (m *model) fail(err error) { m.notice = view.Bad.Of(err.Error()) }
