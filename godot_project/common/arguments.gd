## Reads the `--name=value` arguments after `--` on the command line.

static func value_of(option: String) -> String:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % option):
			return argument.substr(option.length() + 3)
	return ""
