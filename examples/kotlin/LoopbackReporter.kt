package loopback

import java.io.File
import java.io.IOException
import java.net.HttpURLConnection
import java.net.URI
import java.net.URLEncoder
import java.text.SimpleDateFormat
import java.util.Date
import java.util.Locale
import java.util.TimeZone
import java.util.UUID
import java.util.concurrent.Executor
import java.util.concurrent.Executors
import java.util.concurrent.TimeUnit
import java.util.concurrent.atomic.AtomicBoolean

/**
 * Files reports with a Loopback Hub, from Android or any JVM. Make one at launch, and keep it for the life of the app.
 *
 *     val reporter = LoopbackReporter("http://10.0.2.2:7077", "shop", File(noBackupFilesDir, "loopback"))
 *     reporter.report("Pay does nothing", screen = "Checkout")
 *
 * No method throws or holds up its caller, and callbacks run on a background thread. A report stays in [directory]
 * until the hub has it.
 *
 * @param onProblem hears why something was not kept or sent.
 */
class LoopbackReporter(
    hub: String,
    private val project: String,
    private val directory: File,
    private val release: String? = null,
    private val device: String = listOf("os.name", "os.version", "os.arch").joinToString(" ") { property(it) },
    private val onProblem: (String) -> Unit = {},
) {
    /** How the work on a report is going: `open`, `triaged`, `in_progress`, `fixed`, `verified` or `wontfix`. */
    data class Progress(val id: String, val status: String, val comments: List<Comment>)

    data class Comment(val author: String?, val body: String)

    /** [status] is the hub's, or else `waiting` (not sent yet), `refused` or `unknown` (the hub did not say). */
    data class Entry(val key: String, val title: String, val status: String, val receipt: String?)

    /** A report on its way. The key names its files, and is its idempotency key on every try. */
    private class Parcel(val key: String, val json: String, val screenshot: ByteArray?)

    private class Answer(val status: Int, val fields: Map<*, *>)

    private val hub = hub.trimEnd('/')
    private val tail = ArrayDeque<String>()

    // Two threads, so that a hub that hangs never delays a report's way to the disk.
    private val disk = daemon("loopback-disk")
    private val network = daemon("loopback-network")
    private val isRoundQueued = AtomicBoolean()
    private var lastStamp = 0L
    private var isRetryScheduled = false
    private var pauseSeconds = 1L

    init {
        sendSoon()
    }

    /** Adds a line to the log tail. Each report carries the last 50. */
    fun log(line: String) {
        synchronized(tail) {
            if (tail.size == 50) tail.removeAt(0)
            tail.add(line.take(3000))
        }
    }

    /** Files what a person wrote, as an item of its own. [screenshot] is a PNG of at most 10 MB. */
    fun report(
        title: String,
        details: String = "",
        screen: String? = null,
        error: Throwable? = null,
        screenshot: ByteArray? = null,
    ) {
        val words = mapOf("reporter" to "human", "title" to title.take(1000), "body" to details.take(20_000))
        submit(words, screen, error, screenshot)
    }

    /** Files a caught error. The hub counts repeats of it on one item. */
    fun capture(error: Throwable, screen: String? = null) = submit(emptyMap(), screen, error, null)

    /** Tries to send now, and tells whether nothing is left waiting. */
    fun flush(then: (isEmpty: Boolean) -> Unit = {}) = afterSaving { then(sendWaiting()) }

    /** The reports made on this device, newest first. */
    fun history(then: (List<Entry>) -> Unit) = afterSaving {
        var isReachable = true
        val entries = (keys("json") + keys("note")).distinct().sortedDescending().map { key ->
            val note = read(key, "note")?.let { Json.fields(it.decodeToString()) }
            val receipt = note?.get("receipt") as? String
            val status = when {
                note == null -> "waiting"
                receipt == null -> "refused"
                !isReachable -> null
                else -> runCatching { ask(receipt)?.status }.onFailure { isReachable = false }.getOrNull()
            }
            val title = note?.get("title") as? String ?: titleOf(read(key, "json")?.decodeToString().orEmpty())
            Entry(key, title, status ?: "unknown", receipt)
        }
        then(entries)
    }

    /** Gives null if the hub cannot be reached or does not know the receipt. */
    fun progress(receipt: String, then: (Progress?) -> Unit) =
        network.guarded { then(runCatching { ask(receipt) }.getOrNull()) }

    // The limits keep a report under the hub's 2 MB. They lie above the hub's own, which it applies after redacting.
    private fun submit(words: Map<String, String>, screen: String?, error: Throwable?, screenshot: ByteArray?) {
        val now = Date()
        val console = synchronized(tail) { tail.toList() }
        disk.guarded {
            val platform = if (property("java.vm.name") == "Dalvik") "android" else "jvm"
            val utc = SimpleDateFormat("yyyy-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.US)
            utc.timeZone = TimeZone.getTimeZone("UTC")
            val fields = words + mapOf(
                "project" to project,
                "source" to platform,
                "platform" to platform,
                "release" to release,
                "device" to device,
                "route" to screen?.take(1000),
                "console" to console,
                "occurred_at" to utc.format(now),
                "error" to error?.let(::describe),
            )
            // The hub may hang up on a larger upload, which would look like an outage for ever.
            val png = screenshot?.takeIf { it.size in 1..10 * 1024 * 1024 }
            if (png == null && screenshot != null) tell("The screenshot is empty or over 10 MB, and was left out.")
            lastStamp = maxOf(lastStamp + 1, now.time)
            keep(Parcel("$lastStamp-${UUID.randomUUID()}", Json.write(fields), png))
        }
    }

    /** An exception's own `message` or `toString` may throw. */
    private fun describe(error: Throwable) = mapOf(
        "type" to error.javaClass.name,
        "message" to runCatching { error.message?.take(10_000) }.getOrNull(),
        "stack" to runCatching { error.stackTraceToString().take(100_000) }.getOrNull(),
    )

    /** `<key>.json` and `<key>.png` wait to be sent, and `<key>.note` replaces them. */
    private fun keep(parcel: Parcel) {
        try {
            directory.mkdirs()
            parcel.screenshot?.let { write(parcel.key, "png", it) }
            write(parcel.key, "json", parcel.json.encodeToByteArray())
            keys("json").dropLast(MOST_KEPT).forEach { remove(it, "json", "png") }
            sendSoon()
        } catch (failure: IOException) {
            remove(parcel.key, "png")
            tell("The report could not be kept on disk, so it gets one try: $failure")
            network.guarded { send(parcel) }
        }
    }

    private fun sendSoon() {
        if (isRoundQueued.getAndSet(true)) return
        network.guarded {
            isRoundQueued.set(false)
            sendWaiting()
        }
    }

    private fun sendWaiting(): Boolean {
        val isEmpty = try {
            keys("json").count { key ->
                val json = read(key, "json")?.decodeToString()
                json != null && !send(Parcel(key, json, read(key, "png")))
            } == 0
        } catch (failure: Exception) {
            tell("The hub at $hub cannot be reached: $failure")
            false
        }
        if (isEmpty) pauseSeconds = 1 else scheduleRetry()
        return isEmpty
    }

    private fun scheduleRetry() {
        if (isRetryScheduled) return
        isRetryScheduled = true
        val retry = Runnable {
            isRetryScheduled = false
            sendSoon()
        }
        network.schedule(retry, pauseSeconds, TimeUnit.SECONDS)
        pauseSeconds = minOf(pauseSeconds * 2, 60)
    }

    /** Tells whether the report is done with: the hub has it or will never take it. Throws if no answer comes. */
    private fun send(parcel: Parcel): Boolean {
        val headers = mapOf("Content-Type" to "application/json", "Idempotency-Key" to parcel.key)
        val answer = request("/ingest", parcel.json.encodeToByteArray(), headers)
        val receipt = answer.fields["receipt"] as? String
        if (receipt == null) {
            tell("The hub answered ${answer.status}. ${answer.fields["error"] ?: ""}")
            // Any other failure may be the network's or a setting's, and can pass.
            if (answer.status !in setOf(400, 413) || answer.fields["error"] == null) return false
        } else if (parcel.screenshot != null) {
            val path = "/receipts/$receipt/attachments?name=screenshot.png"
            val status = request(path, parcel.screenshot, mapOf("Content-Type" to "image/png")).status
            if (status != 201) tell("The hub answered $status to the screenshot.")
            if (status !in setOf(201, 400, 404, 409, 413)) return false
        }
        val note = Json.write(mapOf("title" to titleOf(parcel.json), "receipt" to receipt))
        runCatching { write(parcel.key, "note", note.encodeToByteArray()) }
        remove(parcel.key, "json", "png")
        keys("note").dropLast(MOST_KEPT).forEach { remove(it, "note") }
        return true
    }

    private fun ask(receipt: String): Progress? {
        val fields = request("/receipts/${URLEncoder.encode(receipt, "UTF-8")}").fields
        val comments = (fields["comments"] as? List<*>).orEmpty().filterIsInstance<Map<*, *>>()
        return Progress(
            id = fields["id"] as? String ?: return null,
            status = fields["status"] as? String ?: return null,
            comments = comments.map { Comment(it["author"] as? String, it["body"] as? String ?: "") },
        )
    }

    private fun request(path: String, body: ByteArray? = null, headers: Map<String, String> = emptyMap()): Answer {
        val connection = URI(hub + path).toURL().openConnection() as HttpURLConnection
        try {
            connection.connectTimeout = 30_000
            connection.readTimeout = 30_000
            connection.useCaches = false
            for ((name, value) in headers) connection.setRequestProperty(name, value)
            if (body != null) {
                connection.doOutput = true
                connection.outputStream.use { it.write(body) }
            }
            val status = connection.responseCode
            val stream = if (status < 400) connection.inputStream else connection.errorStream
            return Answer(status, Json.fields(stream?.use { it.readBytes().decodeToString() }.orEmpty()))
        } finally {
            connection.disconnect()
        }
    }

    /** An automatic report has no title of its own, and goes by its error. */
    private fun titleOf(json: String): String {
        val fields = Json.fields(json)
        val error = fields["error"] as? Map<*, *>
        return (fields["title"] ?: error?.get("message") ?: error?.get("type")) as? String ?: ""
    }

    private fun keys(kind: String) =
        directory.list().orEmpty().filter { it.endsWith(".$kind") }.map { it.removeSuffix(".$kind") }.sorted()

    private fun read(key: String, kind: String) = runCatching { File(directory, "$key.$kind").readBytes() }.getOrNull()

    private fun write(key: String, kind: String, bytes: ByteArray) {
        val draft = File(directory, "$key.$kind.draft")
        try {
            draft.writeBytes(bytes)
            if (!draft.renameTo(File(directory, "$key.$kind"))) throw IOException("Cannot rename $draft")
        } finally {
            draft.delete()
        }
    }

    private fun remove(key: String, vararg kinds: String) = kinds.forEach { File(directory, "$key.$it").delete() }

    private fun afterSaving(work: () -> Unit) = disk.guarded { network.guarded(work) }

    private fun Executor.guarded(work: () -> Unit) = execute { runCatching(work).onFailure { tell("$it") } }

    private fun tell(problem: String) {
        runCatching { onProblem(problem) }
    }

    private companion object {
        const val MOST_KEPT = 100

        fun property(name: String) = System.getProperty(name).orEmpty()

        fun daemon(name: String) = Executors.newSingleThreadScheduledExecutor { work ->
            Thread(work, name).apply { isDaemon = true }
        }
    }

    /** Android and the JVM share no JSON library. This one reads numbers, booleans and null all as null. */
    private class Json private constructor(private val text: String) {
        private var at = 0

        private fun peek(): Char {
            while (text[at].isWhitespace()) at++
            return text[at]
        }

        private fun skip(expected: Char) = require(peek() == expected).also { at++ }

        private fun value(): Any? = when (peek()) {
            '{' -> members('}') { string().also { skip(':') } to value() }.toMap()
            '[' -> members(']') { value() }
            '"' -> string()
            else -> {
                while (text[at] !in ",]}") at++
                null
            }
        }

        private fun <T> members(close: Char, member: () -> T) = buildList {
            at++
            while (peek() != close) {
                if (isNotEmpty()) skip(',')
                add(member())
            }
            at++
        }

        private fun string() = buildString {
            skip('"')
            while (text[at] != '"') append(if (text[at++] == '\\') escaped() else text[at - 1])
            at++
        }

        private fun escaped() = when (val letter = text[at++]) {
            'u' -> text.substring(at, at + 4).toInt(16).toChar().also { at += 4 }
            in "bfnrt" -> "\b\u000C\n\r\t"["bfnrt".indexOf(letter)]
            else -> letter
        }

        companion object {
            /** Empty unless the text is a JSON object. */
            fun fields(text: String): Map<*, *> =
                runCatching { Json(text).value() }.getOrNull() as? Map<*, *> ?: emptyMap<String, Any>()

            fun write(value: Any?): String = when (value) {
                is Map<*, *> -> value.filterValues { it != null }.entries
                    .joinToString(",", "{", "}") { "${write(it.key)}:${write(it.value)}" }
                is List<*> -> value.joinToString(",", "[", "]", transform = ::write)
                else -> "$value".asIterable().joinToString("", "\"", "\"") {
                    if (it < ' ' || it in "\"\\") "\\u" + it.code.toString(16).padStart(4, '0') else "$it"
                }
            }
        }
    }
}
