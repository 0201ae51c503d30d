package likeness

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTextsThatDifferOnlyInTheirValuesAreOneKind(t *testing.T) {
	for _, tt := range [][3]string{
		{"order 12 not found", "order 9931 not found", "order … not found"},
		{"dial tcp 10.0.0.1:5432: connection refused", "dial tcp 10.0.0.7:5432: connection refused", "dial tcp …: connection refused"},
		{`Get "https://pay/v1/x y": EOF`, `Get "https://pay/v1/7": EOF`, `Get "https://pay/v1/…": EOF`},
		{"no user 'Ann Lee'", "no user 'Bo'", "no user …"},
		{"can't mail ann@example.com, it's full", "can't mail bo@example.org, it's full", "can't mail …, it's full"},
		{"open /srv/a: i/o timeout", "open /srv/b: i/o timeout", "open /srv/…: i/o timeout"},
		{"failed (id=7) status=500", "failed (id=8) status=500", "failed (id=…) status=500"},
		{"index out of range [5] with length 3", "index out of range [9] with length 3", "index out of range […] with length 3"},
		{"error 5f3a9c1e77", "error 0b11c2d9aa", "error …"},
	} {
		if blended := Blend(tt[0], tt[1]); Key(tt[0]) != Key(tt[1]) || blended != tt[2] || Key(blended) != Key(tt[0]) {
			t.Errorf("%q and %q have the keys %q and %q, and blend to %q; want one key, and %q", tt[0], tt[1], Key(tt[0]), Key(tt[1]), blended, tt[2])
		}
	}
}

func TestDifferentCausesStayApart(t *testing.T) {
	for _, tt := range [][2]string{
		{"connection refused", "connection reset"},
		{"payments: status 500", "payments: status 404"},
		{"status code: 502", "status code: 429"},
		{`Get "https://pay/x": EOF`, `Get "https://stock/x": EOF`},
		{"code = 13", "code = 14"},
		{"status=500", "status=503"},
		{"ERROR (SQLSTATE 40001)", "ERROR (SQLSTATE 40P01)"},
		{"can't read, it's gone", "can't write, it's gone"},
	} {
		if Key(tt[0]) == Key(tt[1]) {
			t.Errorf("%q and %q are both %q", tt[0], tt[1], Key(tt[0]))
		}
	}
}

// Viewers group a fleet's errors by the texts that each agent has blended.
func TestABlendKeepsItsKind(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"a", "7", "42", "status", "=", " ", " ", " ", `"b c"`, "(", ")", ":", "/", "é", "://a/", `"://b/ c"`}
	byKey := map[string]string{}
	for range 20_000 {
		var b strings.Builder
		for range 1 + random.IntN(6) {
			b.WriteString(parts[random.IntN(len(parts))])
		}
		text, key := b.String(), Key(b.String())
		if other, seen := byKey[key]; seen && Key(Blend(other, text)) != key {
			t.Fatalf("%q and %q blend to %q, whose key is not %q", other, text, Blend(other, text), key)
		}
		byKey[key] = text
	}
}
