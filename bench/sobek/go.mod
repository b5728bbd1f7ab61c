module github.com/cloche/cloche/bench/sobek

go 1.26.7

require github.com/grafana/sobek v0.0.0-20261210140523-c6722e49b5a5

require (
	github.com/dlclark/regexp2/v2 v2.13.2 // indirect
	github.com/go-sourcemap/sourcemap v2.1.4+incompatible // indirect
	github.com/google/pprof v0.0.0-20230207041349-798e818bf904 // indirect
	golang.org/x/text v0.43.0 // indirect
)
