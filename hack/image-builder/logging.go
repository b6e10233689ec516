package main

// The vendors' images log to the console alone, each generation in another format.
const (
	textLogs = "appender.out.layout.type = PatternLayout\n" +
		"appender.out.layout.pattern = [%d{ISO8601}][%-5p][%-25c{1.}] [%node_name]%marker %m%n\n"
	// Before 6.5 the pattern has no converter for the node's name.
	earlyTextLogs = "appender.out.layout.type = PatternLayout\n" +
		"appender.out.layout.pattern = [%d{ISO8601}][%-5p][%-25c{1.}] %marker%m%n\n"
	jsonLogs = "appender.out.layout.type = ESJsonLayout\nappender.out.layout.type_name = server\n"
	ecsLogs  = "appender.out.layout.type = ECSJsonLayout\nappender.out.layout.dataset = elasticsearch.server\n"
)

func log4jProperties(layout string) []byte {
	return []byte("status = error\nappender.out.type = Console\nappender.out.name = out\n" + layout +
		"rootLogger.level = info\nrootLogger.appenderRef.out.ref = out\n")
}
