package viewer

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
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

// ParseSize reads a number of workers or tasks: "16", " 1,000 ", "10k".
func ParseSize(text string) (int, error) {
	s := strings.TrimPrefix(plain(text), "+")
	if parts := thousands.FindStringSubmatch(s); parts != nil {
		s = parts[1] + (parts[2] + "000")[:3]
	}
	switch {
	case s == "":
		return 0, errors.New("it is empty; give a whole number")
	case strings.HasPrefix(s, "-") && wholeNumber.MatchString(s[1:]):
		return 0, fmt.Errorf("%s is negative; give 0 or more", s)
	case dottedGroup.MatchString(s):
		return 0, fmt.Errorf("%s could be a fraction or thousands; write it without the point", s)
	case !wholeNumber.MatchString(s):
		return 0, fmt.Errorf("%.40q is not a whole number", strings.TrimSpace(text))
	}
	n, err := strconv.ParseInt(strings.NewReplacer(",", "", "_", "", "'", "", " ", "").Replace(s), 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%.40s is too large; the most is %d", s, protocol.Unbounded)
	}
	return int(n), nil
}

// ParseCapacity reads a queue's capacity: a size, "unbounded" or "hand-off".
func ParseCapacity(text string) (int, error) {
	switch squash(text) {
	case "unbounded", "unlimited":
		return protocol.Unbounded, nil
	case "handoff":
		return 0, nil
	}
	return ParseSize(text)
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
