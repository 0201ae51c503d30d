package saved

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// knownKeys are the keys of the outer object, and of the objects within it.
var knownKeys = [][]string{{"version", "connections"}, {"addr", "caFile"}}

// parse is strict, since a key that it passed over could be the one that turns
// TLS on, and would be gone after the next save.
func parse(data []byte) ([]Connection, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) {
		return nil, errors.New("it is not in UTF-8; save it again as that")
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	var file contents
	err = json.Unmarshal(data, &file)
	if file.Version > fileVersion {
		return nil, fmt.Errorf("it is version %d, from a newer Lifeguard; this one reads version %d", file.Version, fileVersion)
	}
	if err != nil {
		return nil, explain(data, err)
	}
	if err := checkKeys(data); err != nil {
		return nil, err
	}
	if file.Version < 1 {
		return nil, fmt.Errorf(`it has no version; add "version": %d`, fileVersion)
	}
	return file.Connections, nil
}

func explain(data []byte, err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf(`line %d: a JSON %s does not belong there; the form is {"version": 1, "connections": [{"addr": "...", "caFile": "..."}]}`,
			lineAt(data, wrong.Offset), wrong.Value)
	}
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return err
	}
	at := max(syntax.Offset-1, 0)
	if before := bytes.TrimRight(data[:at], " \t\r\n"); bytes.HasSuffix(before, []byte(",")) && (data[at] == ']' || data[at] == '}') {
		return fmt.Errorf("line %d: JSON allows no comma before %q; remove it", lineAt(data, int64(len(before))), data[at])
	}
	return fmt.Errorf("line %d: %w; mend or remove the file", lineAt(data, at), err)
}

// checkKeys finds the keys that encoding/json would pass over in silence:
// unknown ones, and those that come twice. data has the shape of [contents].
func checkKeys(data []byte) error {
	var seen [][]string // for each object that is open
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
		item, err := decoder.Token()
		if err != nil {
			return nil //nolint:nilerr // The syntax is sound, so this is the end.
		}
		key, isString := item.(string)
		switch rest := bytes.TrimSpace(data[decoder.InputOffset():]); {
		case item == json.Delim('{'):
			seen = append(seen, nil)
		case item == json.Delim('}'):
			seen = seen[:len(seen)-1]
		case isString && bytes.HasPrefix(rest, []byte(":")):
			depth := len(seen) - 1
			if err := checkKey(key, knownKeys[depth], seen[depth]); err != nil {
				return fmt.Errorf("line %d: %w", lineAt(data, decoder.InputOffset()), err)
			}
			seen[depth] = append(seen[depth], key)
		}
	}
}

func checkKey(key string, known, seen []string) error {
	same := func(other string) bool { return strings.EqualFold(key, other) }
	switch {
	case same("token"):
		return errors.New(`tokens are kept in the system keyring; remove "token" from the file`)
	case !slices.ContainsFunc(known, same):
		return fmt.Errorf("the key %q is unknown; the keys there are %q and %q", key, known[0], known[1])
	case slices.ContainsFunc(seen, same):
		return fmt.Errorf("the key %q comes twice in one object", key)
	}
	return nil
}

func lineAt(data []byte, offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
