// Package jsonfile reads and replaces the small JSON files that programs share
// and people edit.
package jsonfile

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

// A Format is a kind of file: an object that has a version and a list of flat objects.
type Format struct {
	Version int
	Example string            // a whole file, for one who has got its shape wrong
	Keys    [2][]string       // of the outer object, and of the objects within it
	Barred  map[string]string // keys that people may try, in lower case, each with what to tell them
}

// Parse returns what data holds, which is nothing if it is blank. It is strict,
// since a key that it passed over could be one that matters, and would be gone
// after the next save.
func Parse[T any](f Format, data []byte) (file T, err error) {
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) {
		return file, errors.New("it is not in UTF-8; save it again as that")
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return file, nil
	}
	var head struct{ Version int }
	if _ = json.Unmarshal(data, &head); head.Version > f.Version { // a newer version may have any shape
		return file, fmt.Errorf("it is version %d, from a newer Lifeguard; this one reads version %d", head.Version, f.Version)
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return file, f.explain(data, err)
	}
	if err = f.checkKeys(data); err == nil && head.Version < 1 {
		err = fmt.Errorf(`it has no version; add "version": %d`, f.Version)
	}
	return file, err
}

func (f Format) explain(data []byte, err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: a JSON %s does not belong there; the form is %s", lineAt(data, wrong.Offset), wrong.Value, f.Example)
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
// unknown ones, and those that come twice.
func (f Format) checkKeys(data []byte) error {
	var seen [][]string // for each object that is open
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
		item, err := decoder.Token()
		if err != nil {
			return nil //nolint:nilerr // The syntax is sound, so this is the end.
		}
		key, isString := item.(string)
		switch rest := bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n"); {
		case item == json.Delim('{'):
			seen = append(seen, nil)
		case item == json.Delim('}'):
			seen = seen[:len(seen)-1]
		case isString && bytes.HasPrefix(rest, []byte(":")):
			depth := len(seen) - 1
			if err := f.checkKey(key, f.Keys[min(depth, 1)], seen[depth]); err != nil {
				return fmt.Errorf("line %d: %w", lineAt(data, decoder.InputOffset()), err)
			}
			seen[depth] = append(seen[depth], key)
		}
	}
}

func (f Format) checkKey(key string, known, seen []string) error {
	same := func(other string) bool { return strings.EqualFold(key, other) }
	switch why, last := f.Barred[strings.ToLower(key)], len(known)-1; {
	case why != "":
		return errors.New(why)
	case !slices.ContainsFunc(known, same):
		return fmt.Errorf(`the key %.80q is unknown; the keys there are "%s" and %q`, key, strings.Join(known[:last], `", "`), known[last])
	case slices.ContainsFunc(seen, same):
		return fmt.Errorf("the key %q comes twice in one object", key)
	}
	return nil
}

func lineAt(data []byte, offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
