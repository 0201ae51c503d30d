// Package assets holds the files that are built into the programs.
package assets
