package protocol

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAPatchLimitsOrLiftsOneNameAndLeavesTheOthers(t *testing.T) {
	before := Settings{NameLimits: LimitsByName(map[string]int{"export": 4, "mail": 0})}
	for want, tt := range map[string]struct {
		patch  Patch
		limits string
	}{
		`limit of "export" 4 → 2`:      {LimitName("export", 2), "export=2, mail=0"},
		`limit of "mail" 0 → off`:      {LimitName("mail", -7), "export=4"},
		`limit of "(unnamed)" off → 1`: {LimitName("", 1), `""=1, export=4, mail=0`},
		"no change":                    {LimitName("other", NoLimit), "export=4, mail=0"},
	} {
		if got, limits := tt.patch.Describe(before), tt.patch.Apply(before).NameLimits.String(); got != want || limits != tt.limits {
			t.Errorf("%s, leaving %s; want %s, leaving %s", got, limits, want, tt.limits)
		}
	}
	if shared := LimitName("export", 1).Within(LimitName("mail", 1)); !shared.IsZero() {
		t.Errorf("the limits of two names have %v in common", shared)
	}
}

func TestLimitsAreAnObjectOnTheWire(t *testing.T) {
	for given, want := range map[string]string{
		`{"nameLimits":{"b":2, "a":0}}`:    `{"nameLimits":{"a":0,"b":2}}`,
		`{"nameLimits":{"a":null,"b":-5}}`: `{"nameLimits":{"a":-1,"b":-1}}`,
		`{"nameLimits":{"a":"2"}}`:         "a whole number",
		`{"nameLimits":2}`:                 "a whole number",
	} {
		var p Patch
		err := json.Unmarshal([]byte(given), &p)
		got, _ := json.Marshal(p)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("%s = %s, want %s", given, got, want)
		}
	}
	if empty := (Patch{NameLimits: new(NameLimits)}); !empty.IsZero() {
		t.Error("a patch with no names passes for a change")
	}
}

func TestLimitsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		" export = 2 ":             "export=2",
		"GET /a=OFF, b=1,000,c=0,": `"GET /a"=off, b=1000, c=0`,
		`"a,b=c"=3`:                `"a,b=c"=3`,
		"export":                   "write NAME=N",
		"":                         "write NAME=N",
		"export=-1":                "0 or more workers, or off",
		"export=two":               "not a whole number",
		"export=1, export=2":       "given twice",
	} {
		p, err := ParsePatch(map[string]string{"limit": typed}, Limits{})
		if err == nil && p.NameLimits.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q = %v, %v; want %s", typed, p, err, want)
		}
	}
}
