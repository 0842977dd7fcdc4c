package tools

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/content"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

type dailyNotesArguments struct {
	NotebookID string `json:"notebook_id" validate:"required,notebook"`
	From       string `json:"from" doc:"YYYY-MM-DD; six days before to by default."`
	To         string `json:"to" doc:"YYYY-MM-DD, included; today by default."`
	Paged
}

type dailyNote struct {
	Date       string `json:"date"`
	DocumentID string `json:"document_id"`
	Content    string `json:"content"`
}

type dailyNotes struct {
	Notes []dailyNote `json:"notes"`
	More
}

func (t *Table) getDailyNotes() *Tool {
	return define(About{
		Name: "get_daily_notes", Somewhere: audit.Read,
		Summary:  "Read a notebook's daily notes, oldest first; the last seven days by default.",
		Keywords: "read daily notes, journal, diary, last week, yesterday, 读取日记, 查看日记, 上周, 昨天",
	}, func(arguments *dailyNotesArguments, _ guard.Caller) (guard.Request, error) {
		return guard.Request{Targets: []guard.Target{{Kind: guard.Notebook, ID: arguments.NotebookID, Needs: audit.Read, Somewhere: true}}}, nil
	}, func(ctx context.Context, grant *guard.Grant, arguments *dailyNotesArguments) (result dailyNotes, err error) {
		// The cursor is the number of notes given so far and, within a note that is longer than a page, that note's own cursor.
		given, within, _ := strings.Cut(arguments.Cursor, "/")
		offset, err := Paged{given}.offset()
		if err != nil {
			return result, err
		}
		to, err := parseDay("to", arguments.To, t.kernel.Now(ctx))
		if err != nil {
			return result, err
		}
		from, err := parseDay("from", arguments.From, to.AddDate(0, 0, -6))
		if err != nil {
			return result, err
		}
		if from.After(to) {
			return result, problem.Invalid("from, %s, is after to, %s", from.Format(time.DateOnly), to.Format(time.DateOnly))
		}
		found, err := t.findDailyNotes(ctx, grant, arguments.NotebookID, from, to)
		if err != nil {
			return result, err
		}
		for i, room := offset, content.PageBytes; i < len(found); i, within = i+1, "" {
			shown, err := t.notes.Content.Read(ctx, grant, upstream.Location{Notebook: arguments.NotebookID, Path: found[i].Path})
			if err != nil {
				return result, err
			}
			page, err := t.notes.Content.Page(grant, shown, content.PageRequest{Cursor: within})
			if err != nil {
				return result, err
			}
			note := dailyNote{found[i].Date, shown.ID, page.Markdown}
			if room -= len(problem.JSON(note)); room < 0 && i > offset {
				result.NextCursor = fmt.Sprint(i)
				break
			}
			if result.Notes = append(result.Notes, note); page.NextCursor != "" {
				result.NextCursor = fmt.Sprint(i, "/", page.NextCursor)
				break
			}
		}
		return result, nil
	})
}

func parseDay(argument, text string, otherwise time.Time) (time.Time, error) {
	text = cmp.Or(text, otherwise.Format(time.DateOnly))
	text, _, _ = strings.Cut(text, "T")
	day, err := time.Parse("20060102", strings.ReplaceAll(text, "-", ""))
	if err != nil {
		return day, problem.Invalid("argument %q must be a date such as 2026-01-31", argument)
	}
	return day, nil
}

type dailyNoteRow struct {
	Path      string `json:"path"`
	TitlePath string `json:"hpath"`
	Date      string `json:"date"`
}

// findDailyNotes finds the documents that SiYuan has marked as daily notes, and unmarked ones at the notebook's path for a day.
func (t *Table) findDailyNotes(ctx context.Context, grant *guard.Grant, notebookID string, from, to time.Time) ([]dailyNoteRow, error) {
	notebook, err := upstream.Read[struct {
		Conf struct {
			Closed   bool   `json:"closed"`
			SavePath string `json:"dailyNoteSavePath"`
		} `json:"conf"`
	}](ctx, t.kernel, "/api/notebook/getNotebookConf", map[string]string{"notebook": notebookID})
	if err != nil {
		return nil, err
	}
	if notebook.Conf.Closed {
		return nil, problem.New(problem.Conflict, "notebook %s is closed; ask the owner to open it in SiYuan", notebookID)
	}
	const mostPaths = 3660
	var paths []string
	dateAt := map[string]string{}
	for day := to; !day.Before(from) && len(paths) < mostPaths && dateInPath.MatchString(notebook.Conf.SavePath); day = day.AddDate(0, 0, -1) {
		path := dateInPath.ReplaceAllStringFunc(notebook.Conf.SavePath, func(action string) string {
			return day.Format(dateInPath.FindStringSubmatch(action)[1])
		})
		paths, dateAt[path] = append(paths, path), day.Format(time.DateOnly)
	}

	index := t.notes.Index.For(grant)
	if err := index.CatchUp(ctx); err != nil {
		return nil, err
	}
	rows, err := query.Scan[dailyNoteRow](ctx, index, fmt.Sprintf(`SELECT DISTINCT path, hpath, ial AS date FROM documents
		WHERE box = %s AND (instr(ial, 'custom-dailynote-') OR hpath IN (%s))`, sqlscope.Literal(notebookID), sqlscope.Literals(paths)))
	var found []dailyNoteRow
	for _, row := range rows {
		marks := dailyNoteMark.FindAllStringSubmatch(row.Date, -1)
		if row.Date = ""; marks == nil {
			row.Date = dateAt[row.TitlePath]
		}
		for _, mark := range marks {
			if date := strings.Join(mark[1:], "-"); date >= from.Format(time.DateOnly) && date <= to.Format(time.DateOnly) {
				row.Date = max(row.Date, date)
			}
		}
		if row.Date != "" {
			found = append(found, row)
		}
	}
	slices.SortFunc(found, func(a, b dailyNoteRow) int { return strings.Compare(a.Date+a.Path, b.Date+b.Path) })
	return found, err
}

var (
	dateInPath    = regexp.MustCompile(`\{\{\s*now\s*\|\s*date\s+"([^"]*)"\s*\}\}`)
	dailyNoteMark = regexp.MustCompile(` custom-dailynote-(\d{4})(\d\d)(\d\d)="`)
)
