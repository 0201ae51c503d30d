// Package wire turns the messages of package protocol into WebSocket messages,
// and back.
package wire

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %w", protocol.ErrMalformed, fmt.Errorf(format, args...))
}

// How a message with a frame begins.
var (
	liveOpening = fmt.Sprintf(`{"v":%d,"frame":`, protocol.Version)
	pastOpening = fmt.Sprintf(`{"v":%d,"past":`, protocol.Version)
)

// Encode returns m, with its version set, as WebSocket messages of at most
// [protocol.MaxMessageSize] bytes. Only a Frame or Past can need more than one, and a
// sender puts no other frame of the same kind between them.
func Encode(m protocol.Message) ([][]byte, error) {
	switch {
	case m.Frame != nil:
		return encodeFrame(liveOpening, m.Frame)
	case m.Past != nil:
		return encodeFrame(pastOpening, m.Past)
	}
	m.Version = protocol.Version
	data, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	if len(data) > protocol.MaxMessageSize {
		return nil, fmt.Errorf("a message of %d bytes is over the limit of %d", len(data), protocol.MaxMessageSize)
	}
	return [][]byte{data}, nil
}

// AppendPast appends to buf a part of a Frame from [Encode], turned into that
// part of a Past. It lets a sender keep its history in encoded form.
func AppendPast(buf, live []byte) []byte {
	return append(append(buf, pastOpening...), live[len(liveOpening):]...)
}

// A Decoder reads the messages of one connection, in order. The zero value is
// ready to use.
type Decoder struct {
	live, past joiner
}

// Decode checks one WebSocket message and returns it. For a part of a split
// frame ok is false, until the last part yields the whole frame. An error is a
// [*protocol.VersionError] or matches [protocol.ErrMalformed].
func (d *Decoder) Decode(data []byte) (m protocol.Message, ok bool, err error) {
	if err := unmarshal(data, protocol.MaxMessageSize, &m, &m.Version); err != nil {
		d.live.spoil(m.Frame)
		d.past.spoil(m.Past)
		return protocol.Message{}, false, err
	}
	switch {
	case m.Frame != nil && m.Past != nil:
		err = malformed("it has both a live and a past frame")
	case m.Frame != nil:
		m.Frame, err = d.live.join(m.Frame)
		ok = m.Frame != nil
	case m.Past != nil:
		m.Past, err = d.past.join(m.Past)
		ok = m.Past != nil
	default:
		ok = true
	}
	if !ok {
		return protocol.Message{}, false, err
	}
	return m, true, nil
}

// DecodeCommand reads a command. With an error it still returns what it could
// read, so that the refusal can carry the command's ID.
func DecodeCommand(data []byte) (protocol.Command, error) {
	var c protocol.Command
	if err := unmarshal(data, protocol.MaxCommandSize, &c, &c.Version); err != nil {
		return c, err
	}
	return c, checkPatch(data)
}

// checkPatch refuses a setting that this version lacks. Ignoring it, like other
// unknown fields, would apply only a part of the change.
func checkPatch(command []byte) error {
	var raw struct{ Patch json.RawMessage }
	if err := json.Unmarshal(command, &raw); err != nil || raw.Patch == nil {
		return err
	}
	strict := json.NewDecoder(bytes.NewReader(raw.Patch))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(protocol.Patch)); err != nil {
		return malformed("the patch has a setting that the agent does not know: %w", err)
	}
	return nil
}

// unmarshal puts a wrong version before a wrong field, which it would explain.
func unmarshal[T protocol.Message | protocol.Command](data []byte, limit int, into *T, version *int) error {
	if len(data) > limit {
		return malformed("%d bytes is over the limit of %d", len(data), limit)
	}
	err := json.Unmarshal(data, into)
	switch {
	case *version != 0 && *version != protocol.Version:
		return &protocol.VersionError{Got: *version}
	case err != nil:
		return malformed("%w", err)
	case *version == 0:
		return malformed(`it has no version; "v" should be %d`, protocol.Version)
	}
	return nil
}

// A joiner puts the parts of one frame at a time together.
type joiner struct {
	partial *protocol.Frame
	spoiled bool // a part of partial was bad, so the rest is skipped
}

// spoil follows a bad message, of which part is what could be read. It may have
// held pools of the frame that is on its way.
func (j *joiner) spoil(part *protocol.Frame) {
	if part != nil {
		j.partial = part
	}
	if j.spoiled = true; j.partial == nil || !j.partial.More {
		*j = joiner{}
	}
}

func (j *joiner) join(part *protocol.Frame) (*protocol.Frame, error) {
	if p := j.partial; p == nil || p.Run != part.Run || p.Seq != part.Seq {
		*j = joiner{partial: part}
	} else if !j.spoiled {
		p.Pools, p.More = append(p.Pools, part.Pools...), part.More
	}
	f, spoiled := j.partial, j.spoiled
	if !part.More {
		*j = joiner{}
	}
	switch {
	case spoiled:
		return nil, nil
	case part.More && len(f.Pools) <= protocol.MaxPools:
		return nil, nil
	}
	if err := f.Check(); err != nil {
		j.spoiled = part.More
		return nil, err
	}
	return f, nil
}

// Refuse returns a refusal whose reason is formatted as by [fmt.Sprintf].
func Refuse(code protocol.Code, format string, args ...any) *protocol.Refusal {
	return &protocol.Refusal{Code: code, Reason: fmt.Sprintf(format, args...)}
}
