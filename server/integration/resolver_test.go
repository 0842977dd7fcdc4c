package integration

import (
	"net/http"
	"testing"

	"gatewayd/server/servertest"
)

func TestTheNoteToolsAnswerOnlyNeedsAboutNotes(t *testing.T) {
	w := servertest.NewWorld(t)
	for _, need := range []string{
		"query a database", "edit rows in my database", "操作数据库", "view an image", "查看图片", "take a screenshot", "download a file",
		"file attachments", "todo list", "manage my tasks", "任务管理", "find and replace text in files", "move files", "bookmark a reply",
		"plugin update checker", "插件更新检查", "approve tool calls automatically", "create a git tag", "block ads", "read logs",
	} {
		w.Tool("capability_resolve", args{"task": need, "keywords": []string{"search notes"}}).Want(http.StatusOK, `"matches":[]`)
	}
	for need, tool := range map[string]string{
		"search my notes": "unified_search", "搜索笔记": "unified_search", "list the open tasks in my notes": "list_tasks",
		"read last week's daily notes": "get_daily_notes", "read a SiYuan database": "get_database", "view an image in a note": "get_asset",
		"set a note's alias": "set_attributes", "list all tags": "list_all_tags", "查看反向链接": "get_backlinks", "take a snapshot": "create_snapshot",
	} {
		w.Tool("capability_resolve", args{"task": need}).Want(http.StatusOK, `"use-existing"`, tool)
	}
}
