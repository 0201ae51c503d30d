package gui

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The window follows protocol's tables, so a new row there needs no change here.

func TestEverySettingIsShownAndCanBeChanged(t *testing.T) {
	a := shop(t)
	a.Script(agenttest.Refuse("noted")) // so that the form stays open
	f := openOrders(t, a)
	present := a.Frame().Pools[0].Settings
	panel := f.screen()
	f.tap("All settings…")
	for _, s := range protocol.AllSettings() {
		value := s.Format(present)
		if _, ok := panel.Find(value); !ok && s.Key != protocol.SettingPaused { // its button says it
			t.Errorf("%s is %s, which is not beside the charts: %s", s.Label, value, panel)
		}
		if s.Kind == protocol.NameLimitsSetting {
			continue // each name has a form of its own
		}
		other := map[protocol.SettingKind]string{protocol.DurationSetting: "3s"}[s.Kind]
		if j := slices.IndexFunc(s.Choices, func(choice string) bool { return choice != value }); j >= 0 {
			other = s.Choices[j]
		}
		set := func(text string) {
			switch input := f.inputOf(s.Label).(type) {
			case *kit.Entry:
				input.SetText(text)
			case *kit.Choice:
				input.SetSelected(text)
			}
		}
		other = cmp.Or(other, "3")
		if err := s.Parse(other, protocol.Limits{}, new(protocol.Patch)); err != nil {
			t.Fatalf("this test needs an example of a new kind of setting: %v", err)
		}
		set(other)
		i := len(a.Commands())
		f.tap("Apply")
		f.shows("noted")
		if patch := a.Commands()[i].Patch; len(patch.Settings()) != 1 || !s.In(patch) {
			t.Errorf("editing %s sent %s", s.Label, patch)
		}
		set(value)
	}
}

func TestEveryVerdictIsShownWithTheWayToItsEvidence(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	signs := map[protocol.Evidence][2]string{
		protocol.EvidenceStacks: {"Show the stacks", "STACKS, MOST SHARED FIRST"},
		protocol.EvidenceTasks:  {"Show the cost by task", "SHARE OF WORKER TIME"},
		protocol.EvidenceErrors: {"Show the errors", "NOW/S"},
	}
	for _, v := range append(protocol.Verdicts(), protocol.Verdict("from-a-newer-agent").Info()) {
		edit(a, func(p *protocol.Pool) { p.Diagnosis = protocol.Diagnosis{Verdict: v.Verdict, Summary: v.Meaning} })
		f.tap("Charts")
		f.shows(v.Meaning, string(v.Verdict))
		if sign, ok := signs[v.Evidence]; ok {
			f.tap(sign[0])
			f.shows(sign[1])
		}
	}
}

// sources returns the code of the window's packages, by file.
func sources(t *testing.T) map[string]string {
	code := map[string]string{}
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			var data []byte
			data, err = os.ReadFile(name)
			code[filepath.ToSlash(name)] = string(data)
		}
		return err
	})
	if err != nil || code["internal/page/pool/pool.go"] == "" {
		t.Fatalf("the window's code was not found: %v", err)
	}
	return code
}

func TestTheWindowNamesNoVerdict(t *testing.T) {
	for name, code := range sources(t) {
		for _, v := range protocol.Verdicts() {
			constant := "protocol." + strings.ReplaceAll(string(v.Verdict), "-", "")
			if strings.Contains(strings.ToLower(code), constant) || strings.Contains(code, strconv.Quote(string(v.Verdict))) {
				t.Errorf("%s names the verdict %s; ask the table instead", name, v.Verdict)
			}
		}
	}
}

func TestPagesReachNeitherTheWindowNorTheMonitor(t *testing.T) {
	shell := []string{
		"viewer.Monitor", "fyne.Window", "fyne.CurrentApp", "kit.Dialogs", `lifeguard/gui"`, "gui/internal/page/", "gui/internal/scene",
		"gui/internal/sender", "gui/internal/connections", "gui/internal/recording", "gui/internal/background", "gui/internal/chrome",
	}
	forbidden := map[string][]string{
		"internal/page/": shell, "internal/part/": shell, "internal/chartgrid/": shell, "internal/intent/": shell,
		"internal/kit/": {`internal/viewer"`, "internal/viewer/say", "internal/viewer/change", "gui/internal/intent"},
	}
	for name, code := range sources(t) {
		for folder, uses := range forbidden {
			for _, use := range uses {
				if strings.HasPrefix(name, folder) && strings.Contains(code, use) {
					t.Errorf("%s uses %s", name, use)
				}
			}
		}
	}
}
