package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// An encoded frame is laid out so that it can be cut up without being decoded:
// a tab comes before each pool, and its tasks come last, with their errors. Neither mark
// can be in a JSON string, where tabs and quotes are escaped.
const (
	poolMark  = "\t"
	tasksMark = `,"tasks":[`

	lastClosing = `]}}`
	moreClosing = `],"more":true}}`
)

// encodeFrame encodes each pool once, and starts a new part when one does not fit.
func encodeFrame(opening string, f *protocol.Frame) ([][]byte, error) {
	shared, err := json.Marshal(struct {
		*protocol.Frame
		Pools []protocol.Pool `json:"pools,omitempty"` // these two hide the frame's
		More  bool            `json:"more,omitempty"`
	}{Frame: f})
	if err != nil {
		return nil, err
	}
	head := fmt.Appendf(nil, `%s%s,"pools":[`, opening, shared[:len(shared)-1])
	out := newPacker(head, protocol.MaxMessageSize)
	var pool bytes.Buffer
	encoder := json.NewEncoder(&pool)
	for i := range f.Pools {
		p := &f.Pools[i]
		pool.Reset()
		if err := encoder.Encode(struct {
			*protocol.Pool
			Tasks  []protocol.Task       `json:"tasks,omitempty"`
			Errors []protocol.ErrorCount `json:"errors,omitempty"`
			Panic  *protocol.Panic       `json:"panic,omitempty"`
		}{p, p.Tasks, p.Errors, p.Panic}); err != nil {
			return nil, err
		}
		if len(head)+pool.Len()+len(moreClosing) > protocol.MaxMessageSize {
			return nil, fmt.Errorf("pool %.40q takes %d bytes, and a message is limited to %d", p.Name, pool.Len(), protocol.MaxMessageSize)
		}
		out.add(bytes.TrimSpace(pool.Bytes()))
	}
	return out.finish(f.More), nil
}

// A packer fills the parts of one frame with encoded pools.
type packer struct {
	parts      [][]byte
	open       *bytes.Buffer // the part that is being filled
	head, size int
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// newPacker makes parts that begin with head. Only one of a single pool passes size.
func newPacker(head []byte, size int) *packer {
	p := &packer{open: buffers.Get().(*bytes.Buffer), head: len(head), size: size}
	p.open.Reset()
	p.open.Write(head)
	return p
}

func (p *packer) add(pool []byte) {
	switch {
	case p.open.Len() == p.head:
	case p.open.Len()+len(","+poolMark)+len(pool)+len(moreClosing) > p.size:
		p.close(moreClosing)
	default:
		p.open.WriteByte(',')
	}
	p.open.WriteString(poolMark)
	p.open.Write(pool)
}

func (p *packer) close(closing string) {
	p.parts = append(p.parts, slices.Concat(p.open.Bytes(), []byte(closing)))
	p.open.Truncate(p.head)
}

// finish returns the parts. With more, the last says that others follow.
func (p *packer) finish(more bool) [][]byte {
	if more {
		p.close(moreClosing)
	} else {
		p.close(lastClosing)
	}
	buffers.Put(p.open)
	return p.parts
}

// repack passes each pool of a frame from [Encode] through edit, which returns
// nil to leave it out, and packs the rest into parts of a size.
func repack(frame [][]byte, size int, edit func(pool []byte) []byte) [][]byte {
	var out *packer
	var more bool
	for _, part := range frame {
		part, more = bytes.CutSuffix(part, []byte(moreClosing))
		if !more {
			part = bytes.TrimSuffix(part, []byte(lastClosing))
		}
		pieces := bytes.Split(part, []byte(poolMark))
		if out == nil {
			out = newPacker(pieces[0], size)
		}
		for _, pool := range pieces[1:] {
			if pool = edit(bytes.TrimSuffix(pool, []byte(","))); pool != nil {
				out.add(pool)
			}
		}
	}
	return out.finish(more)
}

// Split returns a frame from [Encode] in parts of at most size bytes, or of one pool.
func Split(frame [][]byte, size int) [][]byte {
	return repack(frame, size, func(pool []byte) []byte { return pool })
}

// A Focus is the part of each frame that a viewer wants; see [protocol.PoolParam]
// and [protocol.TasksParam]. The zero value is all of it.
type Focus struct {
	Pool    string
	NoTasks bool
}

// Live returns what the viewer wants of a live frame.
func (f Focus) Live(whole *protocol.Frame) *protocol.Frame {
	if f == (Focus{}) {
		return whole
	}
	frame := *whole
	frame.Pools = slices.Clone(whole.Pools)
	for i := range frame.Pools {
		if p := &frame.Pools[i]; f.NoTasks || p.Name != f.Pool {
			p.Tasks, p.Errors, p.Panic = nil, nil, nil
		}
	}
	return &frame
}

// Past returns what the viewer wants of a kept frame, which is from [Encode].
func (f Focus) Past(whole [][]byte) [][]byte {
	if f == (Focus{}) {
		return whole
	}
	name, _ := json.Marshal(f.Pool) // any string can be encoded
	opening := fmt.Appendf(nil, `{"name":%s,`, name)
	return repack(whole, protocol.MaxMessageSize, func(pool []byte) []byte {
		if f.Pool != "" && !bytes.HasPrefix(pool, opening) {
			return nil
		}
		if rest, _, found := bytes.Cut(pool, []byte(tasksMark)); found && f.NoTasks {
			return append(slices.Clip(rest), '}')
		}
		return pool
	})
}
