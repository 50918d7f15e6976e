// An app that does as it is told on stdin. test/native/app.ts describes the lines.
package shop

import java.io.File
import java.util.Base64
import java.util.concurrent.CompletableFuture
import loopback.LoopbackReporter

class Cart {
    fun charge(reason: String): Unit = throw IllegalStateException(reason, ArithmeticException("No total"))
}

class Hostile : Exception() {
    override val message: String get() = error("No message")
}

fun failure(reason: String) = if (reason == "hostile") Hostile() else runCatching { Cart().charge(reason) }.exceptionOrNull()!!

fun <T> await(start: ((T) -> Unit) -> Unit): T = CompletableFuture<T>().also { done -> start { done.complete(it) } }.get()

fun main(arguments: Array<String>) {
    val (hub, directory) = arguments
    val reporter = LoopbackReporter(hub, "shop", File(directory), release = "2.4.1+77") {
        System.err.println(it)
        error("The app's own listener fails")
    }
    for (line in generateSequence(::readLine)) {
        val bytes = line.split(" ").map { Base64.getDecoder().decode(it) }
        val words = bytes.map { it.decodeToString() }
        var answer = emptyList<String>()
        when (words[0]) {
            "log" -> reporter.log(words[1])
            "report" -> reporter.report(
                words[1],
                words[2],
                screen = words[3].ifEmpty { null },
                error = words[4].ifEmpty { null }?.let(::failure),
                screenshot = bytes[5].takeIf { it.isNotEmpty() },
            )
            "capture" -> reporter.capture(failure(words[1]), screen = "Cart")
            "flush" -> answer = listOf(await(reporter::flush).toString())
            "history" -> answer = await(reporter::history).flatMap { listOf(it.title, it.status, it.receipt ?: "") }
            "progress" -> await<LoopbackReporter.Progress?> { reporter.progress(words[1], it) }?.run {
                answer = listOf(id, status) + comments.map { "${it.author}: ${it.body}" }
            }
        }
        println((listOf("ok") + answer).joinToString(" ") { Base64.getEncoder().encodeToString(it.encodeToByteArray()) })
    }
}
