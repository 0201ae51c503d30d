package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/jsonfile"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var format = jsonfile.Format{
	Version: 1,
	Example: `{"version": 1, "changes": [{"app": "shop", "pool": "orders", "setting": "max", "code": "4", "kept": "16"}]}`,
	Keys:    [2][]string{{"version", "changes"}, {"app", "pool", "exact", "setting", "task", "code", "kept", "by", "at"}},
}

type contents struct {
	Version int     `json:"version"`
	Changes []entry `json:"changes"`
}

// An entry is a [Kept] as it is written. Settings and values are as lifeguardctl takes them.
type entry struct {
	App     string  `json:"app"`
	Pool    string  `json:"pool"`
	Exact   bool    `json:"exact,omitempty"`
	Setting string  `json:"setting"`
	Task    *string `json:"task,omitempty"` // of a limit; "" is the unnamed tasks
	Code    value   `json:"code"`
	Kept    value   `json:"kept"`
	By      string  `json:"by,omitempty"`
	At      string  `json:"at,omitempty"` // only people read it
}

// A value is text, though a person may leave the quotes off a number or a switch.
type value string

func (v *value) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(v))
	}
	*v = value(data)
	return nil
}

func entryOf(app string, k Kept) entry {
	s := k.Value.Settings()[0]
	e := entry{App: app, Pool: k.Pool, Exact: k.Exact, Setting: s.Flag, By: k.By, At: k.At}
	e.Code, e.Kept = value(s.Format(k.Code.Apply(protocol.Settings{}))), value(s.Format(k.Value.Apply(protocol.Settings{})))
	for task, workers := range k.Value.Limits() {
		e.Task, e.Code, e.Kept = &task, value(protocol.FormatLimit(k.Code.Limits()[task])), value(protocol.FormatLimit(workers))
	}
	return e
}

func (e entry) meaning() (k Kept, err error) {
	s, err := protocol.FindSetting(e.Setting)
	switch isLimit := s.Kind == protocol.NameLimitsSetting; {
	case err != nil:
		return k, err
	case strings.TrimSpace(e.App) == "" || e.Pool == "":
		return k, errors.New(`it needs an "app" and a "pool"`)
	case s.Key == protocol.SettingPaused:
		return k, errors.New("a pause does not outlast a restart; remove it")
	case isLimit != (e.Task != nil):
		return k, errors.New(`a "limit" needs a "task", and no other setting has one`)
	}
	if k.Code, err = e.patch(s, e.Code); err != nil {
		return k, fmt.Errorf(`in "code", %w`, err)
	}
	if k.Value, err = e.patch(s, e.Kept); err != nil {
		return k, fmt.Errorf(`in "kept", %w`, err)
	}
	k.Pool, k.Exact, k.By, k.At = e.Pool, e.Exact, e.By, e.At
	return k, nil
}

func (e entry) patch(s protocol.Setting, v value) (p protocol.Patch, err error) {
	if e.Task == nil {
		err = s.Parse(string(v), protocol.Limits{}, &p)
		return p, err
	}
	workers, err := protocol.ParseLimit(string(v))
	return protocol.LimitName(*e.Task, workers), err
}
