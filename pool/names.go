package pool

import "strings"

// Limits on task names, which bound the memory of a pool's statistics. Names
// past the first MaxTaskNames are counted together as "other", and longer ones
// than MaxNameLength bytes are cut.
const (
	MaxTaskNames  = 64
	MaxNameLength = 128
)

// A nameID indexes Pool.tasks.
type nameID uint8

const (
	unnamed   nameID = 0
	otherName nameID = MaxTaskNames + 1
)

// names gives each task name a small number, so that a queue entry need not
// hold the string.
type names struct {
	last   string
	lastID nameID
	ids    map[string]nameID
}

// nameLocked needs the inbox lock.
func (p *Pool) nameLocked(name string) nameID {
	n := &p.in.names
	if name != n.last {
		n.last, n.lastID = name, p.findNameLocked(name)
	}
	return n.lastID
}

func (p *Pool) findNameLocked(name string) nameID {
	if len(name) > MaxNameLength {
		name = strings.ToValidUTF8(name[:MaxNameLength], "")
	}
	ids := p.in.names.ids
	if id, ok := ids[name]; ok {
		return id
	}
	if len(ids) > MaxTaskNames {
		return otherName
	}
	id := nameID(len(ids))
	name = strings.Clone(name)
	ids[name] = id
	p.tasks[id] = &TaskStats{Name: name}
	return id
}
