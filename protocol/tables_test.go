package protocol

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func jsonNames[T any]() (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}

// constants returns the values of a file's string constants of one type.
func constants(t *testing.T, path, typeName string) (values []string) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok {
			if name, ok := spec.Type.(*ast.Ident); ok && name.Name == typeName && spec.Values != nil {
				value, _ := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
				values = append(values, value)
			}
		}
	}
	return values
}

func sameNames(t *testing.T, what string, got, want []string) {
	t.Helper()
	if got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		t.Errorf("%s: %q, but the table has %q", what, got, want)
	}
}

func TestEverySettingHasAWholeRow(t *testing.T) {
	var keys []string
	taken := map[string]bool{}
	for _, s := range AllSettings() {
		keys = append(keys, string(s.Key))
		for _, name := range []string{"flag " + s.Flag, "label " + s.Label, "word " + s.Word, "metric " + s.Metric} {
			if taken[name] || strings.HasSuffix(name, " ") {
				t.Errorf("%s: the %s is empty or taken", s.Key, name)
			}
			taken[name] = true
		}
		if s.Help == "" || s.MetricHelp == "" || s.Kind == 0 {
			t.Errorf("%s lacks its help or its kind: %+v", s.Key, s)
		}
		value, slot := s.value(new(Settings)).Type(), s.slot(new(Patch)).Type()
		if slot != reflect.PointerTo(value) {
			t.Errorf("%s is a %v in Settings, and a %v in Patch", s.Key, value, slot)
		}
		if s.Kind == ChoiceSetting {
			sameNames(t, "the values of "+value.Name(), constants(t, "settings.go", value.Name()), s.Choices)
		}
	}
	sameNames(t, "the fields of Settings", jsonNames[Settings](), keys)
	sameNames(t, "the fields of Patch", jsonNames[Patch](), keys)
}

func TestASettingThatOlderAgentsLackSaysSo(t *testing.T) {
	const inFirstRelease = 9
	if n := len(slices.DeleteFunc(AllSettings(), func(s Setting) bool { return s.revision > 0 })); n != inFirstRelease {
		t.Errorf("%d settings have no revision, but the first release had %d", n, inFirstRelease)
	}
}

var oddNames = []string{"", "export", "Export", "GET /a?b=c, d", `"\`, "<é>\n", "100"}

func randomSettings(random *rand.Rand) (all Settings) {
	for _, s := range AllSettings() {
		switch v := s.value(&all); s.Kind {
		case SizeSetting, CapacitySetting:
			v.SetInt(Unbounded >> random.IntN(32))
		case DurationSetting:
			unit := []time.Duration{1, time.Millisecond, time.Minute}[random.IntN(3)]
			v.SetInt(int64(max(unit, time.Duration(random.Int64()>>random.IntN(63)).Truncate(unit))))
		case SwitchSetting:
			v.SetBool(random.IntN(2) == 0)
		case ChoiceSetting:
			v.SetString(s.Choices[random.IntN(len(s.Choices))])
		case NameLimitsSetting:
			limits := map[string]int{}
			for _, i := range random.Perm(len(oddNames))[:1+random.IntN(3)] {
				limits[oddNames[i]] = random.IntN(3)
			}
			all.NameLimits = LimitsByName(limits)
		}
	}
	if random.IntN(4) == 0 {
		all.MaxQueueWait, all.RenewalDelay = 0, -1
	}
	return all
}

func TestSettingsReadWhatTheyWrite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		want, typed := randomSettings(random), map[string]string{}
		for _, s := range AllSettings() {
			typed[s.Flag] = s.Format(want)
		}
		patch, err := ParsePatch(typed, Limits{})
		other := randomSettings(random)
		other.NameLimits = "" // other names' limits would stay
		if got := patch.Apply(other); err != nil || got != want {
			t.Fatalf("%q = %+v, %v; want %+v", typed, got, err, want)
		}
	}
}

func TestPatchesCanBeSplitJoinedAndUndone(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	somePatch := func() (p Patch) {
		values := randomSettings(random)
		for _, s := range AllSettings() {
			if random.IntN(2) == 0 {
				p = p.With(s.Patch(values))
			}
		}
		return p.With(LimitName(oddNames[random.IntN(len(oddNames))], random.IntN(2)-1))
	}
	for range 200 {
		before, p, q := randomSettings(random), somePatch(), somePatch()
		after := p.Apply(before)
		for law, holds := range map[string]bool{
			"a diff makes the change":        Diff(before, after).Apply(before) == after,
			"a diff names nothing more":      Diff(before, after).Without(p).IsZero(),
			"From undoes":                    p.From(before).Apply(after) == before,
			"With is one after the other":    p.With(q).Apply(before) == q.Apply(after),
			"Within and Without are a split": reflect.DeepEqual(p.Within(q).With(p.Without(q)), p) && p.Without(q).Within(q).IsZero(),
		} {
			if !holds {
				t.Fatalf("not so: %s, for %v and %v on %+v", law, p, q, before)
			}
		}
	}
}

func TestSettingsAsNumbers(t *testing.T) {
	all := Settings{MaxWorkers: 8, QueueCapacity: Unbounded, KeepAlive: 1500 * time.Millisecond, CoreTimeout: true, RenewalDelay: -1}
	for typed, want := range map[string]float64{"max": 8, "QueueCapacity": math.Inf(1), "Keep alive": 1.5, "coreTimeout": 1, "renewal-delay": 0} {
		if s, err := FindSetting(typed); err != nil || s.Number(all) != want {
			t.Errorf("%s = %v, %v; want %v", typed, s.Number(all), err, want)
		}
	}
	if _, err := FindSetting("colour"); err == nil || !strings.Contains(err.Error(), "use core, max, queue") {
		t.Errorf("no such setting: %v", err)
	}
}

func TestEveryOutcomeHasARowInItsPlace(t *testing.T) {
	var keys []string
	for _, row := range AllOutcomes() {
		if row.Name == "" || row.Label == "" || row.Help == "" || row.PartOf != "" && !slices.Contains(keys, string(row.PartOf)) {
			t.Errorf("the row lacks words, or comes before its whole: %+v", row)
		}
		keys = append(keys, string(row.Key))
	}
	if fields := jsonNames[Outcomes](); !slices.Equal(fields, keys) {
		t.Errorf("the fields are %q, but the table has %q", fields, keys)
	}
	for field := range reflect.TypeFor[Outcomes]().Fields() {
		if field.Type.Kind() != reflect.Uint64 {
			t.Errorf("%s is a %v, but counts takes it for a uint64", field.Name, field.Type)
		}
	}
}

func TestWhatACallerCalledOffIsNeitherLostNorAFailure(t *testing.T) {
	o := Outcomes{
		Succeeded: 1e6, Failed: 70, Panicked: 10, Interrupted: 40, CalledOff: 30,
		Rejected: 1, Expired: 500, Withdrawn: 200, Discarded: 2000, Cancelled: 10_000, Abandoned: 20, CallerRan: 100_000,
	}
	var once uint64
	for _, row := range AllOutcomes() {
		once += row.Own(o)
	}
	if got, want := [...]uint64{o.Lost(), o.Failures(), once}, [...]uint64{2321, 40, 1_112_591}; got != want {
		t.Errorf("lost, failures and all: %v, want %v", got, want)
	}
	if odd := (Outcomes{Withdrawn: 5, CalledOff: 5}); odd.Lost() != 0 || odd.Failures() != 0 {
		t.Errorf("parts above their wholes give %d lost and %d failures", odd.Lost(), odd.Failures())
	}
}

func TestEveryCommandHasARow(t *testing.T) {
	var ops []string
	for _, info := range AllOps() {
		ops = append(ops, string(info.Op))
		if err := (Command{Op: info.Op, Preview: info.Preview}).Check(); err != nil {
			t.Errorf("%s: %v", info.Op, err)
		}
	}
	sameNames(t, "the commands", constants(t, "ops.go", "Op"), ops)
	if !Op("pause").Info().Changes {
		t.Error("a view-only viewer may send a command that this release does not know")
	}
}

func TestAnOptionThatACommandWouldIgnoreIsRefused(t *testing.T) {
	for want, cmd := range map[string]Command{
		`"grow" is not a command; use set, keep`: {Op: "grow"},
		"renew cannot be a trial; only set":      {Op: OpRenew, For: time.Minute},
		"cancel has no preview":                  {Op: OpCancel, Preview: true},
	} {
		if refusal, ok := errors.AsType[*Refusal](cmd.Check()); !ok || refusal.Code != CodeInvalid || !strings.Contains(refusal.Reason, want) {
			t.Errorf("%+v: %v, want %q", cmd, refusal, want)
		}
	}
}

func TestAPoolSaysWhatItCannotReportOrDo(t *testing.T) {
	var figures []string
	for _, f := range AllFigures()[:len(AllFigures())-len(outcomeTable)] {
		figures = append(figures, string(f))
	}
	sameNames(t, "the figures", constants(t, "abilities.go", "Figure"), figures)

	most, _ := SettingMax.Setting()
	core, _ := SettingCore.Setting()
	queue, _ := SettingQueue.Setting()
	old := new(Pool)
	sql := &Pool{
		Revision: Revision, Locked: []SettingKey{SettingCore},
		Lacks: Lacks{Figures: []Figure{FigureRun}, Settings: []SettingKey{SettingQueue}, Ops: []Op{OpRenew}},
	}
	for claim, holds := range map[string]bool{
		"an old agent has the old figures": old.Reports(FigureRun) && old.Reports("expired") && old.CanSet(queue),
		"an old agent lacks the new ones":  !old.Reports(FigureBusy) && !old.Reports("withdrawn") && !old.Reports("calledOff"),
		"a source has what it has":         sql.Reports(FigureBusy) && sql.CanSet(most) && sql.Supports(OpCancel),
		"a source lacks what it lacks":     !sql.Reports(FigureRun) && !sql.Has(queue) && !sql.CanSet(queue) && !sql.Supports(OpRenew),
		"a locked setting is still shown":  sql.Has(core) && !sql.CanSet(core),
	} {
		if !holds {
			t.Errorf("not so: %s", claim)
		}
	}
}

func TestAChangeKeepsItsEarlierStatuses(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	tried := Change{Status: OnTrial, Until: at(60), Earlier: make([]Stage, 0, 4)}
	kept, undone := tried, tried
	kept.SetStatus(Applied, "kept", at(10))
	undone.SetStatus(Undone, "the trial ended", at(60))
	overtaken := kept
	overtaken.SetStatus(Superseded, "by change 2", at(20))
	for second, want := range map[int64]Change{9: tried, 10: kept, 19: kept, 20: overtaken} {
		got := Event{Change: &overtaken}.At(at(second)).Change
		if got.Status != want.Status || got.Note != want.Note || !got.Until.Equal(want.Until) || !slices.Equal(got.Earlier, want.Earlier) {
			t.Errorf("at %d s: %+v, want %+v", second, *got, want)
		}
	}
	if !kept.Until.IsZero() || !kept.Earlier[0].Ended.Equal(at(10)) {
		t.Errorf("a kept change still ends, or shares its past with a copy: %#v", kept)
	}
}
