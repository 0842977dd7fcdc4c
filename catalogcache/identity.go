package catalogcache

import "strings"

const (
	siteName      = "awesome-dsh-plugin"
	siteURL       = "https://awesome-dsh-plugin.com"
	siteSource    = "https://github.com/awesome-dsh-plugin/awesome-dsh-plugin"
	githubPrefix  = "https://github.com/"
	maxOwnerChars = 39
	maxRepoChars  = 100
	maxPathChars  = 512
	maxNPMChars   = 214
)

// Repository is a GitHub repository, or a folder on its main branch.
type Repository struct{ Owner, Name, Path string }

// ParseRepository accepts https://github.com/OWNER/REPO, with an optional
// /tree/(main|master)/PATH of plain segments, and nothing else.
func ParseRepository(url string) (Repository, bool) {
	rest, onGitHub := strings.CutPrefix(url, githubPrefix)
	owner, rest, _ := strings.Cut(rest, "/")
	name, tree, hasTree := strings.Cut(rest, "/")
	if !onGitHub || !validOwner(owner) || len(name) > maxRepoChars || !plainSegment(name) {
		return Repository{}, false
	}
	if !hasTree {
		return Repository{Owner: owner, Name: name}, true
	}
	path, onBranch := strings.CutPrefix(tree, "tree/main/")
	if !onBranch {
		path, onBranch = strings.CutPrefix(tree, "tree/master/")
	}
	if !onBranch || len(path) > maxPathChars {
		return Repository{}, false
	}
	for segment := range strings.SplitSeq(path, "/") {
		if !plainSegment(segment) {
			return Repository{}, false
		}
	}
	return Repository{Owner: owner, Name: name, Path: path}, true
}

// PageURL is the repository's page on the catalog's site.
func (r Repository) PageURL() string {
	if r.Path == "" {
		return siteURL + "/p/" + r.Owner + "/" + r.Name + "/"
	}
	return siteURL + "/p/" + r.Owner + "/" + r.Name + "--" + strings.ReplaceAll(r.Path, "/", "-") + "/"
}

// ValidPackageName reports whether name is a plain or scoped npm name with no version,
// which no shell or installer could take for anything else.
func ValidPackageName(name string) bool {
	if len(name) > maxNPMChars || name == "node_modules" || name == "favicon.ico" {
		return false
	}
	if scoped, ok := strings.CutPrefix(name, "@"); ok {
		scope, bare, _ := strings.Cut(scoped, "/")
		return validPackagePart(scope) && validPackagePart(bare)
	}
	// npm reads a name with one of these endings as a local archive.
	archive := strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar") || strings.HasSuffix(name, ".tar.gz")
	return validPackagePart(name) && !archive
}

func validPackagePart(part string) bool {
	return plainSegment(part) && alphanumeric(part[0]) && part == strings.ToLower(part)
}

func validOwner(owner string) bool {
	return len(owner) <= maxOwnerChars && plainSegment(owner) && alphanumeric(owner[0]) && !strings.Contains(owner, ".")
}

func plainSegment(segment string) bool {
	for i := range len(segment) {
		if c := segment[i]; !alphanumeric(c) && c != '-' && c != '_' && c != '.' {
			return false
		}
	}
	return segment != "" && segment != "." && segment != ".."
}

func alphanumeric(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
}
