// Package token is the one way in which agents and viewers read a token, so
// that a token means the same on both sides however it was saved or pasted.
package token

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// MaxLength is the most bytes in a token. It leaves room for a JWT.
const MaxLength = 4096

// Clean drops what a file, a secret store or a web page puts around a token:
// spaces, line ends, byte-order marks and other invisible characters.
func Clean(token string) string { return strings.TrimFunc(token, IsPadding) }

// IsPadding reports whether r is a space or an invisible character.
func IsPadding(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// Check says why a cleaned token cannot be sent, if it cannot. The error does
// not quote the token, and reads on from a subject such as "the token".
func Check(token string) error {
	switch {
	case strings.HasPrefix(token, "\xff\xfe") || strings.HasPrefix(token, "\xfe\xff"):
		return errors.New("is in UTF-16; save its file as UTF-8")
	case strings.ContainsFunc(token, unicode.IsControl):
		return errors.New("must be one line, but has a line break or control character in it")
	case len(token) > MaxLength:
		return fmt.Errorf("must be one line of at most %d bytes", MaxLength)
	}
	return nil
}
