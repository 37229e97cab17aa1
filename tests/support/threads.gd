extends Node3D
## Runs calls off the main thread. It is a sub-thread process group, which its children belong to.

const WAYS := ["a pool task", "a thread", "a process group"]

var _pending := Callable()


func _init():
	process_thread_group = PROCESS_THREAD_GROUP_SUB_THREAD
	process_mode = PROCESS_MODE_ALWAYS


func _process(_delta):
	var work = _pending
	_pending = Callable()
	if work:
		work.call()


## Gives the result of `work`, once the deferred calls that it made have been flushed. The main thread is
## blocked while it runs, so work that waits for the main thread hangs.
func run(way, work):
	var results = []
	var job = func():
		assert(OS.get_thread_caller_id() != OS.get_main_thread_id(), "%s is the main thread" % way)
		results.append(work.call())
	# From the start of a frame, a flush always comes before the start of the next.
	await get_tree().process_frame
	match way:
		"a pool task":
			WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(job))
		"a thread":
			var thread = Thread.new()
			thread.start(job)
			thread.wait_to_finish()
		"a process group":
			_pending = job
	await get_tree().process_frame
	while _pending:
		await get_tree().process_frame
	return results.pop_back()
