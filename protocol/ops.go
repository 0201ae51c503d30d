package protocol

import (
	"fmt"
	"slices"
	"strings"
)

// Op names a command.
type Op string

// The commands. Each has a row in [AllOps].
const (
	OpSet     Op = "set"     // apply Patch to Pool, as a trial if For is set
	OpKeep    Op = "keep"    // make the trial Change permanent
	OpUndo    Op = "undo"    // take back Change
	OpRenew   Op = "renew"   // replace Pool's workers
	OpWorkers Op = "workers" // list Pool's workers and their stacks
	OpCancel  Op = "cancel"  // cancel the context of Pool's running Task

	// OpCancelTasks cancels the contexts of Pool's running tasks that have Name, and are OlderThan.
	OpCancelTasks Op = "cancel-tasks"

	OpMute   Op = "mute"   // only log Pool's new alerts, for Length
	OpUnmute Op = "unmute" // end that now
)

var opTable = []OpInfo{
	{Op: OpSet, Changes: true, Preview: true, Trial: true, Undoable: true, words: settingWords},
	{Op: OpKeep, Changes: true, Preview: true, NamesChange: true, words: func(c Change) string { return "keep: " + settingWords(c) }},
	{Op: OpUndo, Changes: true, Preview: true, NamesChange: true, Undoable: true, words: func(c Change) string { return "undo: " + settingWords(c) }},
	{Op: OpRenew, Changes: true, words: func(Change) string { return "renew workers" }},
	{Op: OpWorkers, words: func(Change) string { return "list workers" }},
	{Op: OpCancel, Changes: true, NoteInWords: true, words: func(Change) string { return "cancel" }},
	{Op: OpCancelTasks, Changes: true, Preview: true, NoteInWords: true, revision: sharingRevision, words: func(Change) string { return "cancel" }},
	{Op: OpMute, Changes: true, NoteInWords: true, revision: lastingRevision, words: muteWords},
	{Op: OpUnmute, Changes: true, revision: lastingRevision, words: func(Change) string { return "unmute alerts" }},
}

// muteWords leaves it all to the note, which is all that an older viewer shows.
func muteWords(c Change) string {
	if c.Note != "" {
		return ""
	}
	return "mute alerts"
}

func settingWords(c Change) string {
	patch := c.Patch()
	if inLog := c.Status != ""; inLog && patch.IsZero() {
		return "no change that this viewer knows of" // its agent may have newer settings
	}
	return patch.words(c.Old, c.New)
}

// OpInfo describes a command.
type OpInfo struct {
	Op          Op
	Changes     bool // it changes something, so a view-only viewer may not send it
	Preview     bool // it takes Command.Preview
	Trial       bool // it takes Command.For
	NamesChange bool // it is about Command.Change, and needs no pool
	Undoable    bool // its entry in the log can be undone
	NoteInWords bool // its entry's Note says what it acted on, and is a part of Change.String

	revision int // the first in which agents had it
	words    func(Change) string
}

// AllOps describes the commands.
func AllOps() []OpInfo { return slices.Clone(opTable) }

// Info describes op. A command from a later release is taken to change
// something, and to allow nothing else.
func (op Op) Info() OpInfo {
	for _, info := range opTable {
		if info.Op == op {
			return info
		}
	}
	return OpInfo{Op: op, Changes: true, NoteInWords: true}
}

// Check refuses a command that does not exist, and an option that the command
// would ignore: its sender counts on that option to hold it back. An error is a
// [*Refusal].
func (c Command) Check() error {
	var reason string
	switch info := c.Op.Info(); {
	case info.words == nil:
		reason = fmt.Sprintf("%.40q is not a command; use %s", c.Op, opsThat(func(OpInfo) bool { return true }))
	case c.For != 0 && !info.Trial:
		reason = fmt.Sprintf("%s cannot be a trial; only %s can", c.Op, opsThat(func(i OpInfo) bool { return i.Trial }))
	case c.Preview && !info.Preview:
		reason = fmt.Sprintf("%s has no preview; only %s has one", c.Op, opsThat(func(i OpInfo) bool { return i.Preview }))
	case (c.Name != "" || c.OlderThan != 0) && c.Op != OpCancelTasks:
		reason = fmt.Sprintf("%s takes no task name or age; only %s does", c.Op, OpCancelTasks)
	case c.Length != 0 && c.Op != OpMute:
		reason = fmt.Sprintf("%s takes no length; only %s does", c.Op, OpMute)
	default:
		return nil
	}
	return &Refusal{Code: CodeInvalid, Reason: reason}
}

func opsThat(match func(OpInfo) bool) string {
	var names []string
	for _, info := range opTable {
		if match(info) {
			names = append(names, string(info.Op))
		}
	}
	return either(names)
}

// String says what was done: "max 4 → 16", "renew workers".
func (c Change) String() string {
	info := c.Op.Info()
	text := string(c.Op)
	if info.words != nil {
		text = info.words(c)
	}
	if info.NoteInWords {
		text += " " + c.Note
	}
	return strings.TrimSpace(OneLine(text))
}
