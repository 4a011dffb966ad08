package runfolder

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	journalSuffix = ".journal"
	syncEvery     = time.Second // the most work that a power cut should lose
)

// Records hold what each finished task found: by the point's fingerprint, and then by the task's name.
// A task of revision 1 is named by the number of its block, from "0".
type Records map[string]map[string]json.RawMessage

// add keeps the first record of a task. Any later one is the same.
func (r Records) add(point, task string, data json.RawMessage) {
	if r[point] == nil {
		r[point] = map[string]json.RawMessage{}
	}
	if r[point][task] == nil {
		r[point][task] = data
	}
}

// A record is one line of a journal. The line starts with a checksum, so one that a crash cut short is passed over,
// and its task is done again.
type record struct {
	Point string          `json:"point"`
	Task  string          `json:"task"`
	Data  json.RawMessage `json:"data"`

	// Format 1 had these in place of Task and Data.
	Block int             `json:"block,omitempty"`
	Part  json.RawMessage `json:"part,omitempty"`
}

func checksum(text []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(text)) }

func (r record) line() ([]byte, error) {
	text, err := json.Marshal(r)
	// The leading newline ends whatever a crash left unfinished.
	return fmt.Appendf(nil, "\n%s %s", checksum(text), text), err
}

func readRecords(r io.Reader, visit func(record)) error {
	lines := bufio.NewReader(r)
	for {
		line, err := lines.ReadBytes('\n')
		sum, text, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" "))
		var rec record
		if string(sum) == checksum(text) && json.Unmarshal(text, &rec) == nil {
			if rec.Part != nil {
				rec = record{Point: rec.Point, Task: strconv.Itoa(rec.Block), Data: rec.Part}
			}
			if rec.Data != nil {
				visit(rec)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// listJournals names the shards that have a journal in dir.
func listJournals(dir string) (shards []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), journalSuffix); ok {
			shards = append(shards, name)
		}
	}
	return shards, err
}

// readJournals reads every shard's records. If renamed is not nil, it maps stored fingerprints to present ones.
func (f *Folder) readJournals(renamed map[string][]string) error {
	f.records = Records{}
	visit := func(r record) {
		if renamed == nil {
			f.records.add(r.Point, r.Task, r.Data)
		}
		for _, point := range renamed[r.Point] {
			f.records.add(point, r.Task, r.Data)
		}
	}
	shards, err := listJournals(f.getStatePath(""))
	for _, shard := range shards {
		journal, openErr := os.Open(f.getStatePath(shard + journalSuffix))
		if openErr != nil {
			return openErr
		}
		err = errors.Join(err, readRecords(journal, visit), journal.Close())
	}
	return err
}

// ReadRecords returns the records of the run whose config is at configPath, without locking it. It returns nil unless
// that is the config of a readable run of the revision.
func ReadRecords(configPath string, revision int) Records {
	f := &Folder{Path: filepath.Dir(configPath)}
	m, err := readManifest(f.getJournalPath(manifestName))
	if err != nil || filepath.Base(configPath) != ConfigName || m.Revision != revision || f.readJournals(nil) != nil {
		return nil
	}
	return f.records
}

// removeJournals deletes all journals, or else those that may hold tasks of this shard. So each shard of one split
// can be forced without losing the work of the others.
func (f *Folder) removeJournals(all bool) error {
	shards, err := listJournals(f.getStatePath(""))
	for _, shard := range shards {
		if all || !f.shard.disjoint(shard) {
			err = errors.Join(err, os.Remove(f.getStatePath(shard+journalSuffix)))
		}
	}
	return err
}

// Records returns all that any shard had journalled when the folder was opened, and what Record has added.
// Do not use them while Record may be called; Recorded is safe then.
func (f *Folder) Records() Records { return f.records }

// Recorded returns what a task found, or nil if it is not finished. Goroutines may share it with Record.
func (f *Folder) Recorded(point, task string) json.RawMessage {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.records[point][task]
}

// Record journals what a task found. Goroutines may call it at the same time.
func (f *Folder) Record(point, task string, data json.RawMessage) error {
	if f.manifest.Revision != f.run.Revision {
		return fmt.Errorf("%s holds results of engine revision %d, and takes no others", f.Path, f.manifest.Revision)
	}
	line, err := record{Point: point, Task: task, Data: data}.line()
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.journal == nil {
		path := f.getStatePath(f.shard.name() + journalSuffix)
		if f.journal, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666); err != nil {
			return err
		}
		f.synced = time.Now()
	}
	if _, err := f.journal.Write(line); err != nil {
		return err
	}
	f.records.add(point, task, bytes.Clone(data))
	if time.Since(f.synced) < syncEvery {
		return nil
	}
	f.synced = time.Now()
	return f.journal.Sync()
}

func (f *Folder) closeJournal() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	journal := f.journal
	if f.journal = nil; journal == nil {
		return nil
	}
	return errors.Join(journal.Sync(), journal.Close())
}
