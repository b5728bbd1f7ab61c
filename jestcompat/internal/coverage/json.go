package coverage

import (
	"encoding/json"
	"regexp"
	"strconv"
)

// This file writes Istanbul's JSON formats.

type jsonObject = map[string]any

func (r Report) saveJSON(name string, signature *regexp.Regexp, value jsonObject) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return r.saveFile(name, signature, append(data, '\n'))
}

func (s Span) toIstanbulLocation() jsonObject {
	return jsonObject{"start": jsonObject{"line": s.startLine(), "column": s.startColumn()}, "end": jsonObject{"line": s.endLine(), "column": s.endColumn()}}
}

// buildIstanbulMap returns the content of coverage-final.json.
func buildIstanbulMap(files []*File) jsonObject {
	all := jsonObject{}
	for _, file := range files {
		entry := jsonObject{"path": file.Path}
		for _, name := range []string{"statementMap", "fnMap", "branchMap", "s", "f", "b"} {
			entry[name] = jsonObject{}
		}
		addEntry := func(locationsKey, countsKey string, location jsonObject, hits any) {
			id := strconv.Itoa(len(entry[locationsKey].(jsonObject)))
			entry[locationsKey].(jsonObject)[id] = location
			entry[countsKey].(jsonObject)[id] = hits
		}
		for _, counter := range file.Counters {
			loc := counter.Span.toIstanbulLocation()
			line := counter.Span.startLine()
			switch counter.Kind {
			case Statement:
				addEntry("statementMap", "s", loc, counter.Hits[0])
			case Function:
				addEntry("fnMap", "f", jsonObject{"name": counter.Name, "decl": counter.Parts[0].toIstanbulLocation(), "loc": loc, "line": line}, counter.Hits[0])
			default:
				var locations []jsonObject
				for _, part := range counter.Parts {
					locations = append(locations, part.toIstanbulLocation())
				}
				addEntry("branchMap", "b", jsonObject{"type": counter.Kind, "loc": loc, "locations": locations, "line": line}, counter.Hits)
			}
		}
		all[file.Path] = entry
	}
	return all
}

// buildIstanbulSummary returns the content of coverage-summary.json.
func buildIstanbulSummary(files []*File) jsonObject {
	buildEntry := func(files ...*File) jsonObject {
		metrics := jsonObject{}
		for metric, ratio := range summarizeFiles(files...) {
			metrics[Metrics[metric]] = jsonObject{"total": ratio.Total, "covered": ratio.Covered, "skipped": 0, "pct": ratio.Percent()}
		}
		return metrics
	}
	all := jsonObject{"total": buildEntry(files...)}
	for _, file := range files {
		all[file.Path] = buildEntry(file)
	}
	return all
}
