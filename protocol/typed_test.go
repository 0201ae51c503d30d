package protocol

import (
	"strings"
	"testing"
)

func TestSettingsAsPeopleTypeThem(t *testing.T) {
	for want, forms := range map[string][]string{
		"max 1000":                 {"max=1000", "max= 1,000 ", "max=1_000", "max=1\u202f000", "max=+1K", "max=\ufeff1000\r\n"},
		"max 8":                    {"max=08"},
		"core 0":                   {"core=0"},
		"queue 2500":               {"queue=2.5k"},
		"queue unbounded":          {"queue= Unbounded", "queue=unlimited"},
		"queue 0":                  {"queue=hand-off"},
		"max queue wait 500 ms":    {"max-queue-wait=500ms", "max-queue-wait= 500 MS", "max-queue-wait=.5s", "max-queue-wait=0,5 seconds"},
		"max queue wait off":       {"max-queue-wait=OFF", "max-queue-wait=0", "max-queue-wait=0s"},
		"keep-alive 2 min 30 s":    {"keep-alive=2m30s", "keep-alive=2 min 30 s", "keep-alive=2.5 Minutes"},
		"renewal delay off":        {"renewal-delay=off"},
		"core time-out on":         {"core-timeout=Yes", "core-timeout=true"},
		"growth queue-first":       {"growth=QueueFirst", "growth=queue first"},
		"rejection discard-oldest": {"rejection=DISCARD_OLDEST"},
	} {
		for _, form := range forms {
			name, text, _ := strings.Cut(form, "=")
			if patch, err := ParsePatch(map[string]string{name: text}, Limits{}); err != nil || patch.String() != want {
				t.Errorf("%q = %v, %v; want %s", form, patch, err, want)
			}
		}
	}
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	for form, want := range map[string]string{
		"max=":                    "max workers: it is empty",
		"max=-3":                  "-3 is out of range; give 1 to 64",
		"max=99999999999":         "out of range; give 1 to 64",
		"max=-2k":                 "-2000 is out of range",
		"max=-":                   "not a whole number",
		"max=1,5":                 "not a whole number",
		"max=1.000":               "could be a fraction or thousands",
		"max=4 8":                 "not a whole number",
		"max=hand-off":            "not a whole number",
		"queue=99999999999999999": "out of range; give 0 to 10000",
		"max-queue-wait=500":      "write 500ms or 500s",
		"max-queue-wait=-1s":      "negative",
		"max-queue-wait=1,500 ms": "fraction or thousands",
		"max-queue-wait=1 5s":     "not a length of time",
		"max-queue-wait=9999999h": "not a length of time",
		"keep-alive=off":          "cannot be 0 or off",
		"renewal-delay=0":         "could mean off or at once",
		"growth=fast":             "not eager or queue-first",
		"core-timeout=maybe":      "not on or off",
		"colour=red":              `no setting is named "colour"`,
	} {
		name, text, _ := strings.Cut(form, "=")
		if patch, err := ParsePatch(map[string]string{name: text, "core": "2"}, Limits{MaxWorkers: 64, QueueCapacity: 10_000}); err == nil || !strings.Contains(err.Error(), want) || !patch.IsZero() {
			t.Errorf("%q = %v, %v; want %q and no patch", form, patch, err, want)
		}
	}
}
