package sample

import (
	"fmt"
	"strings"
)

// Demo names what SeedDemo made.
type Demo struct {
	// The notebooks' ids.
	Work, Reference, Private string
	// The id of one document in each.
	WorkDoc, ReferenceDoc, PrivateDoc string
	// Two more documents in Work: one worth hiding, with a child, and one worth tidying.
	HiddenDoc, DraftDoc string
}

// SeedDemo adds the notebooks Work, Reference and Private with a few documents
// each, indexes them, and sets a repo key.
func (w *Workspace) SeedDemo() (Demo, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// The list shows the newest notebook first.
	private, reference, work := w.addNotebook("Private").ID, w.addNotebook("Reference").ID, w.addNotebook("Work").ID
	backups, budget, roadmap := newID(), newID(), newID()
	staff, draft := newID(), newID()
	links := strings.NewReplacer("BACKUPS", string(backups), "BUDGET", string(budget), "ROADMAP", string(roadmap))

	for _, doc := range []createArgs{
		{Notebook: reference, ID: string(backups), Path: "/Backup checklist", Tags: "howto", Markdown: `
Take a snapshot before any bulk change. #backup#

1. Check that the repo key is set.
2. Create a snapshot with a memo that says why.
3. Restore one file to prove that it works.`},
		{Notebook: reference, Path: "/Release process", Tags: "howto", Markdown: `
## Before the release

- Freeze the main branch.
- Go through the ((BACKUPS 'Backup checklist')).

## After the release

Watch the error rate for an hour. #release#`},
		{Notebook: reference, Path: "/术语表", Markdown: `
**快照**：某一时刻全部笔记的副本，创建前需要先设置密钥。 #备份#

**块引用**：指向另一个内容块的链接。`},

		{Notebook: private, ID: string(budget), Path: "/Household budget", Markdown: `
Rent goes up in March, so the holiday fund waits until summer. #finance# #planning#

| Item | Monthly |
| --- | --- |
| Rent | 1200 |
| Groceries | 380 |`},
		{Notebook: private, Path: "/Journal/A quiet Sunday", Markdown: `
Walked along the river and thought about changing jobs. #journal#`},
		{Notebook: private, Path: "/体检记录", Markdown: `
血压正常，医生建议少熬夜，半年后复查。 #健康#`},

		{Notebook: work, ID: string(roadmap), Path: "/Projects/Search roadmap", Tags: "project/search", Markdown: `
Make search useful in English and Chinese by the end of the quarter. #planning#

## Milestones

- [X] Index titles and tags
- [ ] Rank results by recency
- [ ] Show the match in each snippet

## Risks

Reindexing rewrites every record, so follow the ((BACKUPS 'Backup checklist')) first. #backup#

Time off in summer depends on ((BUDGET "a personal note")).`},
		{Notebook: work, Path: "/Meetings/Weekly sync", Markdown: `
Reviewed the ((ROADMAP 'Search roadmap')). #meeting# #project/search#

> Decision: ship ranking first, snippets in the next release.`},
		{Notebook: work, ID: string(draft), Path: "/Meetings/Rough notes", Markdown: `
Decided to to ship teh ranking first.

Next meeting on Friday.`},
		{Notebook: work, ID: string(staff), Path: "/HR", Markdown: `
Reviews and pay are settled in June.`},
		{Notebook: work, Path: "/HR/Salaries", Markdown: `
The search team's raise is four per cent. #pay#`},
		{Notebook: work, Path: "/Meetings/发布评审", Markdown: `
发布前先创建快照，并确认密钥已经备份。 #meeting# #备份#

- 搜索排序已通过测试
- 文档还需要补充中文示例`},
	} {
		doc.Markdown = links.Replace(strings.TrimSpace(doc.Markdown))
		if _, err := w.createDoc(doc); err != nil {
			return Demo{}, fmt.Errorf("seed %s: %w", doc.Path, err)
		}
	}
	if _, err := w.initRepoKey(); err != nil {
		return Demo{}, err
	}
	return Demo{
		Work: string(work), Reference: string(reference), Private: string(private),
		WorkDoc: string(roadmap), ReferenceDoc: string(backups), PrivateDoc: string(budget), HiddenDoc: string(staff), DraftDoc: string(draft),
	}, w.flush()
}
