#nullable enable
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using System.Windows;
using System.Windows.Controls;
using System.Windows.Input;
using System.Windows.Media;
using System.Windows.Media.Imaging;

namespace Loopback;

/// <summary>The report form for WPF.</summary>
/// <example><code>LoopbackDebugMenu.Attach(this, reporter, () => "Checkout", () => model.LastError);</code></example>
public static class LoopbackDebugMenu
{
    /// <summary>Makes Ctrl+Shift+B open the form, with a picture of the window as it was. Debug builds only.</summary>
    [Conditional("DEBUG")]
    public static void Attach(
        Window window, LoopbackReporter reporter, Func<string>? screen = null, Func<Exception?>? lastError = null)
    {
        RoutedCommand open = new();
        window.InputBindings.Add(new KeyBinding(open, Key.B, ModifierKeys.Control | ModifierKeys.Shift));
        window.CommandBindings.Add(new CommandBinding(
            open, (_, _) => Show(window, reporter, screen?.Invoke() ?? window.Title, lastError?.Invoke())));
    }

    private static void Show(Window owner, LoopbackReporter reporter, string screen, Exception? error)
    {
        var picture = Photograph(owner);
        TextBox title = new();
        TextBox details = new() { AcceptsReturn = true, TextWrapping = TextWrapping.Wrap, Height = 80 };
        CheckBox includesScreenshot = new() { Content = "Include a screenshot", IsChecked = true };
        Button send = new() { Content = "Send", IsDefault = true, IsEnabled = false, Margin = new(0, 8, 0, 0) };
        Button cancel = new() { Content = "Cancel", IsCancel = true, Margin = new(0, 4, 0, 8) };
        ListBox history = new() { MaxHeight = 160 };
        Window form = new()
        {
            Title = "Report a problem",
            Owner = owner,
            Width = 420,
            SizeToContent = SizeToContent.Height,
            WindowStartupLocation = WindowStartupLocation.CenterOwner,
            Content = new StackPanel
            {
                Margin = new(12),
                Children =
                {
                    new Label { Content = "What went wrong?", Target = title }, title,
                    new Label { Content = "Details", Target = details }, details,
                    includesScreenshot, send, cancel,
                    new Label { Content = "Your reports", Target = history }, history,
                },
            },
        };

        title.TextChanged += (_, _) => send.IsEnabled = !string.IsNullOrWhiteSpace(title.Text);
        send.Click += (_, _) => form.DialogResult = true;
        form.Loaded += async (_, _) =>
        {
            title.Focus();
            history.ItemsSource = (await reporter.HistoryAsync()).Select(entry => $"{entry.Status}: {entry.Title}");
        };
        if (form.ShowDialog() != true) return;

        var (heading, body) = (title.Text, details.Text);
        var included = includesScreenshot.IsChecked == true ? picture : null;
        // Encoding a PNG is too slow for the UI thread.
        _ = Task.Run(() => reporter.Report(heading, body, screen, error, included is null ? null : ToPng(included)));
    }

    private static BitmapSource? Photograph(Window window)
    {
        var dpi = VisualTreeHelper.GetDpi(window);
        var (width, height) = ((int)(window.ActualWidth * dpi.DpiScaleX), (int)(window.ActualHeight * dpi.DpiScaleY));
        if (width == 0 || height == 0) return null;
        RenderTargetBitmap bitmap = new(width, height, dpi.PixelsPerInchX, dpi.PixelsPerInchY, PixelFormats.Pbgra32);
        bitmap.Render(window);
        // Only a frozen bitmap may be read from another thread.
        bitmap.Freeze();
        return bitmap;
    }

    private static byte[] ToPng(BitmapSource picture)
    {
        using MemoryStream stream = new();
        new PngBitmapEncoder { Frames = { BitmapFrame.Create(picture) } }.Save(stream);
        return stream.ToArray();
    }
}
