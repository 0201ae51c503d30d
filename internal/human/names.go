package human

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// FindPool returns the one of names that a person means by typed. An exact
// match wins; failing that, letter case and extra spaces do not count. An error
// is a [*protocol.Refusal] that names the candidates.
func FindPool(typed string, names []string) (string, error) {
	return find("pool", "the agent has no pools", typed, names)
}

// FindTask is [FindPool] for the names of a pool's tasks. Unnamed ones go by their label.
func FindTask(typed string, names []string) (string, error) {
	const unnamed = ""
	labels := slices.Clone(names)
	if i := slices.Index(names, unnamed); i >= 0 {
		labels[i] = protocol.Task{}.Label()
	}
	label, err := find("task", "the pool has run none yet", typed, labels)
	if err != nil {
		return "", err
	}
	return names[slices.Index(labels, label)], nil
}

// FindLimited returns patch with the task names that a person means by those in it.
func FindLimited(patch protocol.Patch, names []string) (protocol.Patch, error) {
	found := map[string]int{}
	for typed, workers := range patch.Limits() {
		name, err := FindTask(cmp.Or(typed, protocol.Task{}.Label()), names)
		if err != nil {
			return patch, err
		}
		if _, twice := found[name]; twice {
			return patch, wire.Refuse(protocol.CodeInvalid, "%q is given two limits", name)
		}
		found[name] = workers
	}
	return patch.WithLimits(found), nil
}

func find(noun, ifNone, typed string, names []string) (string, error) {
	for _, name := range []string{typed, strings.TrimSpace(typed)} {
		if slices.Contains(names, name) {
			return name, nil
		}
	}
	want := Fold(typed)
	var same, similar []string
	for _, name := range names {
		switch have := Fold(name); {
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
		return "", wire.Refuse(protocol.CodeNotFound, "no %s is named %.80q; %s", noun, typed, ifNone)
	case len(similar) > 0 && want != "":
		return "", wire.Refuse(protocol.CodeNotFound, "no %s is named %.80q; did you mean %s?", noun, typed, listNames(similar))
	}
	return "", wire.Refuse(protocol.CodeNotFound, "no %s is named %.80q; choose from %s", noun, typed, listNames(names))
}

// Fold makes names the same that differ only in letter case or spacing.
func Fold(name string) string {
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
	return List(quoted, "or")
}

// Tasks counts the running tasks of a name and an age: `3 "export" tasks older than 10 s`.
func Tasks(n int, name string, olderThan time.Duration) string {
	text := Count(n, fmt.Sprintf("%q task", protocol.Task{Name: name}.Label()))
	if olderThan > 0 {
		text += " older than " + protocol.FormatSetting(olderThan)
	}
	return text
}
