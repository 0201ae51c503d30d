// Package top is lifeguardctl's live view: a table of pools, pages for each,
// and keys that change them after a preview.
package top
