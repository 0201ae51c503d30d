package protocol

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// plain lowers text's case and leaves single plain spaces between its words.
func plain(text string) string {
	text = strings.NewReplacer("\ufeff", "", "\u200b", "", "−", "-").Replace(text)
	return strings.ToLower(strings.Join(strings.Fields(text), " "))
}

var (
	wholeNumber = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}([,_' ]\d{3})+)$`)
	thousands   = regexp.MustCompile(`^(\d+)(?:\.(\d{1,3}))? ?k$`)
	dottedGroup = regexp.MustCompile(`^[1-9]\d{0,2}(\.\d{3})+$`)
)

// errOutOfRange is for a number that no setting could have. The setting adds
// the range that applies to it.
var errOutOfRange = errors.New("out of range")

// parseSize reads a number of workers or tasks: "16", " 1,000 ", "10k", "unbounded".
func parseSize(text string) (int, error) {
	if word := squash(text); word == "unbounded" || word == "unlimited" {
		return Unbounded, nil
	}
	s, negative := strings.CutPrefix(strings.TrimPrefix(plain(text), "+"), "-")
	if parts := thousands.FindStringSubmatch(s); parts != nil {
		s = parts[1] + (parts[2] + "000")[:3]
	}
	switch {
	case s == "" && !negative:
		return 0, errors.New("it is empty; give a whole number")
	case dottedGroup.MatchString(s):
		return 0, fmt.Errorf("%.40s could be a fraction or thousands; write it without the point", s)
	case !wholeNumber.MatchString(s):
		return 0, fmt.Errorf("%.40q is not a whole number", strings.TrimSpace(text))
	case negative:
		return 0, fmt.Errorf("-%.40s is %w", s, errOutOfRange)
	}
	n, err := strconv.ParseInt(strings.NewReplacer(",", "", "_", "", "'", "", " ", "").Replace(s), 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%.40s is %w", s, errOutOfRange)
	}
	return int(n), nil
}

// parseCapacity reads a queue's capacity: a size or "hand-off".
func parseCapacity(text string) (int, error) {
	if squash(text) == "handoff" {
		return 0, nil
	}
	return parseSize(text)
}

var (
	durationUnit = regexp.MustCompile(`\pL+`)
	splitNumber  = regexp.MustCompile(`\d \d`)
	groupComma   = regexp.MustCompile(`[1-9]\d*,\d{3}(\D|$)`)
	durationWord = map[string]string{
		"msec": "ms", "millisecond": "ms", "sec": "s", "second": "s", "min": "m", "minute": "m", "hr": "h", "hour": "h",
	}
)

// ParseDuration reads a length of time: "500ms", "1.5 s", "2 min 30 s". It
// returns 0 for "0" and "off".
func ParseDuration(text string) (time.Duration, error) {
	s := plain(text)
	switch {
	case s == "":
		return 0, errors.New("it is empty; give a time such as 500ms or 2s")
	case s == "off" || s == "none" || s == "never":
		return 0, nil
	case strings.Trim(s, "0123456789.,") == "" && s != "0":
		return 0, fmt.Errorf("%.40s has no unit; write %.40[1]sms or %.40[1]ss", s)
	case groupComma.MatchString(s):
		return 0, fmt.Errorf("the comma in %.40q could mark a fraction or thousands; write it without", s)
	}
	compact := durationUnit.ReplaceAllStringFunc(s, func(word string) string {
		if unit, ok := durationWord[strings.TrimSuffix(word, "s")]; ok {
			return unit
		}
		return word
	})
	d, err := time.ParseDuration(strings.NewReplacer(" ", "", ",", ".").Replace(compact))
	switch {
	case err != nil || splitNumber.MatchString(s):
		return 0, fmt.Errorf("%.40q is not a length of time, such as 500ms, 2s or 5m", strings.TrimSpace(text))
	case d < 0:
		return 0, fmt.Errorf("%s is negative", s)
	}
	return d, nil
}

// squash makes "Queue First", "queue_first" and "QueueFirst" the same.
func squash(text string) string {
	return strings.NewReplacer(" ", "", "-", "", "_", "").Replace(plain(text))
}

func parseSwitch(text string) (bool, error) {
	switch plain(text) {
	case "on", "yes", "true", "1":
		return true, nil
	case "off", "no", "false", "0":
		return false, nil
	}
	return false, fmt.Errorf("%.40q is not on or off", strings.TrimSpace(text))
}

func parseChoice(text string, choices []string) (string, error) {
	for _, choice := range choices {
		if squash(choice) == squash(text) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("%.40q is not %s", strings.TrimSpace(text), either(choices))
}

// offRule says how a duration that is a setting stands for "off".
type offRule int

const (
	offAtZero    offRule = iota
	offBelowZero         // a pool would take 0 for its default
	neverOff
)

func (rule offRule) parse(text string) (time.Duration, error) {
	d, err := ParseDuration(text)
	switch {
	case err != nil || d > 0 || rule == offAtZero:
		return d, err
	case rule == neverOff:
		return 0, errors.New("it cannot be 0 or off; give a time such as 60s")
	case strings.Contains(text, "0"):
		return 0, errors.New("0 could mean off or at once; write off, or a time such as 1ms")
	}
	return -1, nil
}
