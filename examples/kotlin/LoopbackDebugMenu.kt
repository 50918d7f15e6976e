package loopback

import android.graphics.Bitmap
import android.os.Handler
import android.os.Looper
import android.view.PixelCopy
import android.view.Window
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.rememberScrollState
import androidx.compose.foundation.selection.toggleable
import androidx.compose.foundation.verticalScroll
import androidx.compose.material3.AlertDialog
import androidx.compose.material3.Checkbox
import androidx.compose.material3.FilledTonalButton
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.Text
import androidx.compose.material3.TextButton
import androidx.compose.runtime.Composable
import androidx.compose.runtime.LaunchedEffect
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.semantics.Role
import androidx.compose.ui.unit.dp
import java.io.ByteArrayOutputStream
import kotlin.concurrent.thread

/**
 * A button that opens the report form, with a picture of the screen as it was. Needs Material 3 and Android 8.
 *
 *     LoopbackDebugMenu(reporter, window, screen = "Checkout", error = viewModel.lastError)
 */
@Composable
fun LoopbackDebugMenu(
    reporter: LoopbackReporter,
    window: Window,
    screen: String,
    modifier: Modifier = Modifier,
    error: Throwable? = null,
) {
    var isOpen by remember { mutableStateOf(false) }
    var picture by remember { mutableStateOf<Bitmap?>(null) }

    FilledTonalButton(
        modifier = modifier,
        onClick = {
            window.photograph {
                picture = it
                isOpen = true
            }
        },
    ) { Text("Report a problem") }

    if (isOpen) {
        ReportForm(reporter, onDismiss = { isOpen = false }) { title, details, includesScreenshot ->
            val included = picture.takeIf { includesScreenshot }
            // Encoding a PNG is too slow for the main thread.
            thread { reporter.report(title, details, screen, error, included?.toPng()) }
            isOpen = false
        }
    }
}

@Composable
private fun ReportForm(reporter: LoopbackReporter, onDismiss: () -> Unit, onSend: (String, String, Boolean) -> Unit) {
    var title by remember { mutableStateOf("") }
    var details by remember { mutableStateOf("") }
    var includesScreenshot by remember { mutableStateOf(true) }
    var history by remember { mutableStateOf(emptyList<LoopbackReporter.Entry>()) }
    LaunchedEffect(reporter) { reporter.history { history = it } }

    AlertDialog(
        onDismissRequest = onDismiss,
        title = { Text("Report a problem") },
        text = {
            Column(Modifier.verticalScroll(rememberScrollState()), Arrangement.spacedBy(8.dp)) {
                OutlinedTextField(title, { title = it }, label = { Text("What went wrong?") }, singleLine = true)
                OutlinedTextField(details, { details = it }, label = { Text("Details") })
                Row(
                    Modifier.toggleable(includesScreenshot, role = Role.Checkbox) { includesScreenshot = it },
                    verticalAlignment = Alignment.CenterVertically,
                ) {
                    Checkbox(includesScreenshot, onCheckedChange = null)
                    Text("Include a screenshot")
                }
                for (entry in history) Text("${entry.status}: ${entry.title}")
            }
        },
        confirmButton = {
            TextButton({ onSend(title, details, includesScreenshot) }, enabled = title.isNotBlank()) { Text("Send") }
        },
        dismissButton = { TextButton(onDismiss) { Text("Cancel") } },
    )
}

/** Drawing the view to a canvas would fail on hardware bitmaps, which image loaders use. */
private fun Window.photograph(then: (Bitmap?) -> Unit) {
    runCatching {
        val bitmap = Bitmap.createBitmap(decorView.width, decorView.height, Bitmap.Config.ARGB_8888)
        val listener = PixelCopy.OnPixelCopyFinishedListener { result ->
            then(bitmap.takeIf { result == PixelCopy.SUCCESS })
        }
        PixelCopy.request(this, bitmap, listener, Handler(Looper.getMainLooper()))
    }.onFailure { then(null) }
}

private fun Bitmap.toPng() = ByteArrayOutputStream().also { compress(Bitmap.CompressFormat.PNG, 100, it) }.toByteArray()
