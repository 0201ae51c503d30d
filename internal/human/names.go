package human

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// FindPool returns the one of names that a person means by typed. An exact
// match wins; failing that, letter case and extra spaces do not count. An error
// is a [*protocol.Refusal] that names the candidates.
func FindPool(typed string, names []string) (string, error) {
	for _, name := range []string{typed, strings.TrimSpace(typed)} {
		if slices.Contains(names, name) {
			return name, nil
		}
	}
	want := fold(typed)
	var same, similar []string
	for _, name := range names {
		switch have := fold(name); {
		case have == want:
			same = append(same, name)
		case strings.Contains(have, want):
			similar = append(similar, name)
		}
	}
	switch {
	case len(same) == 1:
		return same[0], nil
	case len(same) > 1:
		return "", wire.Refuse(protocol.CodeInvalid, "%.80q could mean %s; give the exact name", typed, listNames(same))
	case len(names) == 0:
		return "", wire.Refuse(protocol.CodeNotFound, "no pool is named %.80q; the agent has no pools", typed)
	case len(similar) > 0 && want != "":
		return "", wire.Refuse(protocol.CodeNotFound, "no pool is named %.80q; did you mean %s?", typed, listNames(similar))
	}
	return "", wire.Refuse(protocol.CodeNotFound, "no pool is named %.80q; choose from %s", typed, listNames(names))
}

func fold(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(name), " "))
}

func listNames(names []string) string {
	const most = 12
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("%d more", len(names)-most))
	}
	last := len(quoted) - 1
	if last == 0 {
		return quoted[0]
	}
	return strings.Join(quoted[:last], ", ") + " or " + quoted[last]
}
