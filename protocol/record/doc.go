// Package record is the file format of recordings: what one or more agents
// sent, kept so that it can be replayed. docs/recordings.md specifies it.
//
// Each message is a checksummed record, written as it arrives, so a file that is
// cut off opens up to the cut. A frame is stored as its difference from a
// prediction, in blocks that each start afresh. [Open] only indexes the blocks;
// a [Cursor] decodes those that are wanted.
//
// A file describes the fields of its own frames, which are found by reflection.
// So a new field in package protocol is recorded with no change here, and a
// reader drops the fields that it does not know.
//
// Counts and histogram buckets are exact. Sums of seconds, and ages such as that
// of the oldest queued task, are kept to the microsecond.
package record
