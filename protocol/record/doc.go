// Package record is the file format of recordings: what one or more agents
// sent, kept so that it can be replayed. docs/recordings.md specifies it.
//
// Each message is a checksummed record, written as it arrives, so a file that is
// cut off opens up to the cut. A frame is stored as its difference from a
// prediction, in blocks that each start afresh. [Open] only indexes the blocks;
// a [Cursor] decodes those that are wanted.
//
// Counts and histogram buckets are exact. Sums of seconds, and the ages of the
// oldest queued and running tasks, are kept to the microsecond.
package record
