package intl

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Zones must not depend on what the machine has installed.

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/lazyregexp"
)

type zoneTables struct {
	// Zones indexes Names, which has the short and long name for each offset in minutes.
	Zones map[string]int
	Names []map[string][2]string
	// Each has five patterns: for a positive and a negative offset with minutes, for both without minutes, and for zero.
	ShortOffsets, LongOffsets [5]string
}

// zone is a time zone with its CLDR name.
type zone struct {
	name     string
	location *time.Location
}

// zoneAliases maps common zone names, in upper case, to those that CLDR uses.
var zoneAliases = map[string]string{
	"ETC/GMT": "UTC", "ETC/UTC": "UTC", "GMT": "UTC", "UTC": "UTC",
	"AMERICA/ARGENTINA/BUENOS_AIRES": "America/Buenos_Aires", "AMERICA/INDIANA/INDIANAPOLIS": "America/Indianapolis",
	"AMERICA/NUUK": "America/Godthab", "ASIA/HO_CHI_MINH": "Asia/Saigon", "ASIA/KATHMANDU": "Asia/Katmandu",
	"ASIA/KOLKATA": "Asia/Calcutta", "ASIA/YANGON": "Asia/Rangoon", "EUROPE/KYIV": "Europe/Kiev",
	"US/CENTRAL": "America/Chicago", "US/EASTERN": "America/New_York", "US/HAWAII": "Pacific/Honolulu",
	"US/MOUNTAIN": "America/Denver", "US/PACIFIC": "America/Los_Angeles",
}

func canonicalizeZoneName(name string) string {
	zones := loadIndex().Zones
	if index := slices.IndexFunc(zones, func(known string) bool { return strings.EqualFold(known, name) }); index >= 0 {
		return zones[index]
	}
	return cmp.Or(zoneAliases[strings.ToUpper(name)], name)
}

// localZone returns the time zone of the process, which Date uses.
var localZone = sync.OnceValue(func() zone {
	name := time.Local.String()
	if name == "Local" {
		link, _ := os.Readlink("/etc/localtime")
		_, name, _ = strings.Cut(link, "zoneinfo/")
	}
	return zone{canonicalizeZoneName(cmp.Or(name, "UTC")), time.Local}
})

var offsetSyntax = lazyregexp.New(`^([+-])([01]\d|2[0-3])(?::?([0-5]\d))?$`)

func findZone(vm *engine.VM, name string) zone {
	zones := getState(vm).zones
	found, ok := zones[name]
	if !ok {
		found = loadZone(vm, name)
		zones[name] = found
	}
	return found
}

func loadZone(vm *engine.VM, name string) zone {
	if match := offsetSyntax().FindStringSubmatch(name); match != nil {
		minutes := cmp.Or(match[3], "00")
		offset, _ := time.ParseDuration(match[1] + match[2] + "h" + minutes + "m")
		return zone{match[1] + match[2] + ":" + minutes, time.FixedZone("", int(offset.Seconds()))}
	}
	canonical := canonicalizeZoneName(name)
	location, err := time.LoadLocation(canonical)
	if err != nil || name == "" || name == "Local" {
		panic(newRangeError(vm, "Invalid time zone specified: %s", name))
	}
	return zone{canonical, location}
}

// LocalZoneName returns the English name of the process's time zone at instant.
func LocalZoneName(instant time.Time) string {
	return localZone().formatName(instant, "en", "long")
}

// formatName returns the name of the zone at instant. It returns the offset instead if the zone has no name in style, or had another offset then.
func (z zone) formatName(instant time.Time, table, style string) string {
	tables := loadTable[zoneTables](table + ".zones")
	_, seconds := instant.In(z.location).Zone()
	minutes := seconds / 60
	if index, ok := tables.Zones[z.name]; ok {
		names := tables.Names[index][strconv.Itoa(minutes)]
		if name := map[string]string{"short": names[0], "long": names[1]}[style]; name != "" {
			return name
		}
	}
	patterns := tables.ShortOffsets
	hours := "%d"
	form := 0
	if strings.HasPrefix(style, "long") {
		patterns = tables.LongOffsets
		hours = "%02d"
	}
	if minutes < 0 {
		form = 1
		minutes = -minutes
	}
	if minutes == 0 {
		form = 4
	} else if minutes%60 == 0 {
		form += 2
	}
	return strings.NewReplacer("{h}", fmt.Sprintf(hours, minutes/60), "{m}", fmt.Sprintf("%02d", minutes%60)).Replace(patterns[form])
}
