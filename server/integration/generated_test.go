package integration

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"gatewayd/audit"
	"gatewayd/catalogcache/resolve"
	"gatewayd/server/problem"
	"gatewayd/server/servertest"
	"gatewayd/server/tools"
	"gatewayd/upstream/kerneltest"
)

var update = flag.Bool("update", false, "rewrite the generated parts of openapi.yaml and the docs")

// holdSection wants text between the lines that mark a generated section of a file.
func holdSection(t *testing.T, path, section, text string) {
	t.Helper()
	file, err := os.ReadFile(path)
	must(t, err)
	lines := strings.SplitAfter(string(file), "\n")
	find := func(mark string) int {
		return slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, mark+" generated "+section) })
	}
	wanted := strings.Join(lines[:find("BEGIN")+1], "") + text + strings.Join(lines[find("END"):], "")
	if *update {
		must(t, os.WriteFile(path, []byte(wanted), 0o644))
	} else if wanted != string(file) {
		t.Errorf("the %s in %s are out of date; run go test ./server/integration -run Generated -update", section, path)
	}
}

// asYAML rewrites JSON in block style, with short lists and leaves left on one line.
func asYAML(t *testing.T, text string, indent int) string {
	t.Helper()
	var document yaml.Node
	must(t, yaml.Unmarshal([]byte(text), &document))
	var restyle func(*yaml.Node)
	restyle = func(node *yaml.Node) {
		if node.Kind == yaml.ScalarNode || slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return child.Kind != yaml.ScalarNode }) {
			node.Style = 0
		}
		for _, child := range node.Content {
			restyle(child)
		}
	}
	restyle(&document)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	must(t, encoder.Encode(&document))
	var indented strings.Builder
	for line := range strings.Lines(out.String()) {
		indented.WriteString(strings.Repeat(" ", indent) + line)
	}
	return indented.String()
}

func toolTable(t *testing.T) []*tools.Tool {
	return servertest.WorldOn(t, kerneltest.OpenSample(t)).Server.Tools().All()
}

func TestGeneratedAPIDescriptionIsCurrent(t *testing.T) {
	table := toolTable(t)
	failure := tools.OutputSchema(reflect.TypeFor[problem.Problem]())
	for _, property := range failure.Properties {
		if property.Name == "code" {
			for _, code := range slices.Sorted(maps.Keys(problem.Statuses)) {
				property.Schema.Enum = append(property.Schema.Enum, string(code))
			}
		}
	}
	schemas := tools.Properties{
		{Name: "Problem", Schema: failure},
		{Name: "CatalogPage", Schema: tools.OutputSchema(reflect.TypeFor[resolve.Page]())},
		{Name: "Need", Schema: tools.InputSchema(reflect.TypeFor[resolve.Request]())},
		{Name: "OwnerResolution", Schema: tools.OutputSchema(reflect.TypeFor[resolve.OwnerView]())},
	}
	schemas = append(schemas, adminSchemas()...)
	var paths []string
	for _, tool := range table {
		result, parameters := problem.JSON(tool.OutputSchema()), ""
		if tool.Name == tools.DiscoverName {
			schemas = append(schemas, tools.Property{Name: "Discovery", Schema: tool.OutputSchema()})
			result = []byte(`{"$ref": "#/components/schemas/Discovery"}`)
		}
		if tool.Effect != tools.ReadOnly {
			parameters = `"parameters": [{"$ref": "#/components/parameters/IdempotencyKey"}],`
		}
		paths = append(paths, fmt.Sprintf(`"/v1/tools/%s": {"post": {"operationId": %[1]q, "summary": %s, %s
			"requestBody": {"content": {"application/json": {"schema": %s}}},
			"responses": {"200": {"description": "The result.", "content": {"application/json": {"schema": %s}}},
				"default": {"$ref": "#/components/responses/Problem"}}}}`,
			tool.Name, problem.JSON(tool.Description()), parameters, problem.JSON(tool.InputSchema()), result))
	}
	holdSection(t, "../../openapi.yaml", "schemas", asYAML(t, string(problem.JSON(schemas)), 4))
	holdSection(t, "../../openapi.yaml", "tools", asYAML(t, "{"+strings.Join(paths, ",")+"}", 2))
}

func TestGeneratedToolReferenceIsCurrent(t *testing.T) {
	members := func(schema *tools.Schema, markRequired bool) string {
		var names []string
		for _, property := range schema.Properties {
			switch {
			case slices.Contains([]string{"dry_run", "idempotency_key"}, property.Name):
			case markRequired && slices.Contains(schema.Required, property.Name):
				names = append(names, "**`"+property.Name+"`**")
			default:
				names = append(names, "`"+property.Name+"`")
			}
		}
		return strings.Join(names, ", ")
	}
	rows := "| Tool | What it does | Needs at least | Arguments |\n|---|---|---|---|\n"
	for _, tool := range toolTable(t) {
		needs := "nothing"
		if tool.Everywhere != audit.None {
			needs = tool.Everywhere.String() + " on every notebook"
		} else if tool.Somewhere != audit.None {
			needs = tool.Somewhere.String()
		}
		rows += fmt.Sprintf("| `%s` | %s | %s | %s |\n", tool.Name, tool.Summary, needs, members(tool.InputSchema(), true))
	}
	holdSection(t, "../../docs/tools.md", "tools", rows)
}
