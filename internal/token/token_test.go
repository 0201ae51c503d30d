package token

import (
	"strings"
	"testing"
)

func TestATokenIsTheSameHoweverItWasSaved(t *testing.T) {
	for _, saved := range []string{"a b", "a b\n", "\ufeffa b\r\n", " \u00a0a b\u200b\t", "\n\ufeff a b\n\n"} {
		if got := Clean(saved); got != "a b" || Check(got) != nil {
			t.Errorf("Clean(%q) = %q, %v", saved, got, Check(got))
		}
	}
}

func TestATokenThatCannotBeSentIsExplainedAndNotQuoted(t *testing.T) {
	for token, want := range map[string]string{
		"secret\nsecond":                "line break",
		"\xff\xfes\x00e\x00":            "UTF-16",
		"\xff\xfesecret":                "UTF-16", // a shell drops the zeros
		strings.Repeat("secret", 1<<10): "at most 4096 bytes",
	} {
		if err := Check(Clean(token)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.20q: %v, want %q", token, err, want)
		}
	}
}
