package sender

import (
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	settingHeight = 37
	mostSettings  = 8.5 // what the smallest window has room for; half a row shows that there are more
)

// A settingsForm changes any of a pool's settings in one step. It sends only
// those that the user has edited.
type settingsForm struct {
	form
	pool    *viewer.Pool // as it was when the form opened
	preview bool
	inputs  []settingInput
	trial   part.TrialChoice
}

type settingInput struct {
	setting protocol.Setting
	shown   string // at first
	widget  interface {
		fyne.Focusable
		fyne.Disableable
		fmt.Stringer
	}
}

// EditSettings implements [intent.Changer].
func (s *Sender) EditSettings(p *viewer.Pool, trial time.Duration, preview bool) {
	f := &settingsForm{form: s.newForm(), pool: p, preview: preview, trial: part.NewTrialChoice()}
	f.trial.SetLength(trial)
	var rows []fyne.CanvasObject
	for _, setting := range protocol.AllSettings() {
		if p.Has(setting) && setting.Kind != protocol.NameLimitsSetting { // each name has a form of its own
			rows = append(rows, f.addInput(setting))
		}
	}
	f.dialog = s.Dialogs.Show("Settings of "+p.Label, 660, kit.Column(10,
		kit.Fixed(min(float32(len(rows)), mostSettings)*settingHeight, kit.Scroll(kit.Column(0, rows...))),
		kit.Rule(),
		settingRow("For how long", kit.Outlined(f.trial.Choice), "The agent undoes a trial when it ends, or sooner if it does harm."),
		f.answer.Content,
	), kit.NewPrimary("Apply", f.submit))
	if i := slices.IndexFunc(f.inputs, func(in settingInput) bool { return !in.widget.Disabled() }); i >= 0 {
		f.dialog.Focus(f.inputs[i].widget)
	}
}

func (f *settingsForm) addInput(setting protocol.Setting) fyne.CanvasObject {
	value, help := setting.Format(f.pool.Settings), say.Sentence(setting.Help)
	if _, other := f.pool.Agreement(setting); other > 0 {
		value = "varies" // so that the commonest value can be given to the rest
	}
	input := settingInput{setting: setting, shown: value}
	var box fyne.CanvasObject
	if len(setting.Choices) > 0 {
		choice := kit.NewChoice(setting.Choices, value)
		input.widget, box = choice, kit.Outlined(choice)
	} else {
		entry := kit.NewEntry("", f.submit)
		entry.SetText(value)
		input.widget, box = entry, entry
	}
	if !f.pool.CanSet(setting) {
		input.widget.Disable()
		help = "Locked by the app."
		if f.pool.Kind != "" { // its library may have no way to
			help = "It cannot be changed here."
		}
	}
	f.inputs = append(f.inputs, input)
	return settingRow(setting.Label, box, help)
}

func (f *settingsForm) submit() {
	edited := map[string]string{}
	for _, in := range f.inputs {
		if text := in.widget.String(); text != in.shown {
			edited[in.setting.Flag] = text
		}
	}
	if len(edited) == 0 {
		f.dialog.Close()
		return
	}
	patch, err := f.pool.ParsePatch(edited)
	f.send(intent.Change{Plan: change.Set(f.pool, patch).For(f.trial.Length()), Preview: f.preview}, err)
}
