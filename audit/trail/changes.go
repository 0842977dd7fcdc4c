package trail

import (
	"context"

	"gatewayd/audit"
)

// changeAgent stands for whoever changes permissions and tokens: only the owner can.
const changeAgent = "admin"

// RecordChanges puts changes of permissions and tokens on disk, with their kind as the operation and their source
// as the surface. It skips those that the log already has, so it is safe to call again after a failure or a crash.
func (l *Log) RecordChanges(changes []audit.Change) error {
	if len(changes) == 0 {
		return nil
	}
	logged := map[string]bool{}
	err := scanBack(context.Background(), l.config.Dir, Filter{Agent: changeAgent, Since: changes[0].Time}, func(e *entry) bool {
		if e.isChange() {
			logged[string(e.requestID)] = true
		}
		return true
	}, nil)
	if err != nil {
		return err
	}
	for i, change := range changes {
		if change.ID != "" && logged[change.ID] {
			continue
		}
		record := Record{
			Time: change.Time, RequestID: change.ID, Agent: changeAgent, Surface: string(change.Source),
			Operation: string(change.Kind), Decision: Allowed, Outcome: OutcomeOK, Change: &change,
		}
		if notebook := change.Notebook; notebook != nil && notebook.Document {
			record.Targets, record.Documents = []string{notebook.ID}, []string{notebook.ID}
		} else if notebook != nil {
			record.Targets = []string{notebook.ID}
			record.Notebooks = []audit.Finding{{ID: notebook.ID, Name: notebook.Name}}
		} else if change.Token != nil {
			record.Targets = []string{change.Token.Name}
		}
		if err := l.append(&record, i == len(changes)-1); err != nil {
			return err
		}
	}
	return nil
}
