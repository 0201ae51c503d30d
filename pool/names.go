package pool

import (
	"strings"

	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// Limits on task names, which bound the memory of a pool's statistics. Names
// past the first MaxTaskNames are counted together as "other", and longer ones
// than MaxNameLength bytes are cut.
const (
	MaxTaskNames  = 64
	MaxNameLength = 128
)

// A name's number indexes Pool.tasks.
const (
	unnamed   queue.Name = 0
	otherName queue.Name = MaxTaskNames + 1
)

// names gives each task name a small number, so that a queue entry need not
// hold the string.
type names struct {
	last   string
	lastID queue.Name
	ids    map[string]queue.Name
}

// nameLocked needs the inbox lock.
func (p *Pool) nameLocked(name string) queue.Name {
	n := &p.in.names
	if name != n.last {
		n.last, n.lastID = name, p.findNameLocked(name)
	}
	return n.lastID
}

func (p *Pool) findNameLocked(name string) queue.Name {
	name = clip(name)
	ids := p.in.names.ids
	if id, ok := ids[name]; ok {
		return id
	}
	if len(ids) > MaxTaskNames {
		return otherName
	}
	id := queue.Name(len(ids))
	name = strings.Clone(name)
	ids[name] = id
	p.tasks[id] = newTaskRow(name)
	return id
}

func clip(name string) string {
	if len(name) > MaxNameLength {
		return strings.ToValidUTF8(name[:MaxNameLength], "")
	}
	return name
}
