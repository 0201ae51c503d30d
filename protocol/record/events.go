package record

import (
	"encoding/json"
	"hash/crc32"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

type eventKey struct {
	run string
	id  uint64
}

// A filedEvent is what a stream remembers of an event that it has written.
type filedEvent struct {
	sum    uint32 // of its text, as it last came
	stages int    // how many of its statuses are in the file
	at     int64  // the time of its last record

	// undone is a change that first came as undone, from an agent that does not
	// say since when. The event that undid it will tell.
	undone *protocol.Event
}

// event files each status of e under the time when it began, and other news of
// e under the time when it came. So a replay shows a trial as running until it
// ends, even if the recording was started later.
func (s *Stream) event(e *protocol.Event) error {
	text, err := json.Marshal(e)
	if err != nil {
		return err
	}
	key, sum := eventKey{e.Run, e.ID}, crc32.Checksum(text, castagnoli)
	filed, seen := s.events[key]
	if seen && filed.sum == sum {
		return nil
	}
	var earlier []protocol.Stage
	if c := e.Change; c != nil {
		earlier = c.Earlier
		if !seen && c.Status == protocol.Undone && earlier == nil {
			filed.undone = e
		}
		if err := s.explainUndone(e); err != nil {
			return err
		}
	}

	filed.sum, filed.at = sum, max(filed.at, nanos(e.Time))
	if filed.stages > len(earlier) {
		filed.at = max(filed.at, s.now)
	}
	for ; filed.stages <= len(earlier); filed.stages++ {
		if filed.stages > 0 {
			filed.at = max(filed.at, nanos(earlier[filed.stages-1].Ended))
		}
		if filed.stages == len(earlier) {
			continue
		}
		if err := s.json(kindEvent, filed.at, e.At(earlier[filed.stages].Ended.Add(-1))); err != nil {
			return err
		}
	}
	s.events[key] = filed
	return s.text(kindEvent, filed.at, text)
}

// explainUndone files the change that undo took back once more, if only now is
// it known how long that was in force.
func (s *Stream) explainUndone(undo *protocol.Event) error {
	key := eventKey{undo.Run, undo.Change.Undoes}
	filed := s.events[key]
	e := filed.undone
	if e == nil {
		return nil
	}
	then, change := *e, *e.Change
	then.Change, change.Status, change.Note = &change, protocol.Applied, ""
	if !change.Until.IsZero() {
		change.Status = protocol.OnTrial
	}
	if err := s.json(kindEvent, filed.at, then); err != nil {
		return err
	}
	filed.undone, filed.at = nil, max(filed.at, nanos(undo.Time))
	s.events[key] = filed
	return s.json(kindEvent, filed.at, e)
}
