package org.ctrlbench.experiments.report;

import java.awt.Dimension;
import java.awt.Image;
import java.awt.geom.Rectangle2D;
import java.awt.image.RenderedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Base64;
import javax.imageio.ImageIO;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.batik.svggen.DefaultImageHandler;
import org.apache.batik.svggen.SVGGeneratorContext;
import org.apache.batik.svggen.SVGGraphics2D;
import org.apache.batik.svggen.SVGIDGenerator;
import org.ctrlbench.experiments.table.Figure;
import org.w3c.dom.Element;

/// Renders a [Figure] as one self-contained SVG element.
final class SvgWriter {
  private static final int WIDTH_PIXELS = 520;
  private static final int HEIGHT_PIXELS = 360;

  private SvgWriter() {}

  /// @param idPrefix prefixed to every element id, so that ids are unique within an HTML page
  static String renderFigure(Figure figure, String idPrefix) {
    try {
      var context =
          SVGGeneratorContext.createDefault(
              DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().newDocument());
      context.setComment(null);
      context.setPrecision(3);
      context.setImageHandler(new InlineImageHandler());
      context.setIDGenerator(
          new SVGIDGenerator() {
            @Override
            public String generateID(String elementName) {
              return idPrefix + super.generateID(elementName);
            }
          });
      var graphics = new SVGGraphics2D(context, false);
      graphics.setSVGCanvasSize(new Dimension(WIDTH_PIXELS, HEIGHT_PIXELS));
      ChartFactory.createChart(figure)
          .draw(graphics, new Rectangle2D.Double(0, 0, WIDTH_PIXELS, HEIGHT_PIXELS));
      Element root = graphics.getRoot();
      root.setAttribute("viewBox", "0 0 " + WIDTH_PIXELS + " " + HEIGHT_PIXELS);
      root.setAttribute("font-family", "sans-serif");
      var text = new StringWriter();
      graphics.stream(root, text, false, false);
      // "Dialog" is a Java logical font name, which browsers cannot resolve.
      return text.toString()
          .substring(text.toString().indexOf("<svg"))
          .replaceAll("font-family=\"('|&apos;)Dialog('|&apos;)\"", "font-family=\"sans-serif\"");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (ParserConfigurationException e) {
      throw new IllegalStateException(e);
    }
  }

  /// Embeds raster images as PNG data URIs.
  private static final class InlineImageHandler extends DefaultImageHandler {
    @Override
    protected void handleHREF(Image image, Element element, SVGGeneratorContext context) {
      var png = new ByteArrayOutputStream();
      try (var stream = new MemoryCacheImageOutputStream(png)) {
        ImageIO.write((RenderedImage) image, "png", stream);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      element.setAttributeNS(
          XLINK_NAMESPACE_URI,
          "xlink:href",
          "data:image/png;base64," + Base64.getEncoder().encodeToString(png.toByteArray()));
    }
  }
}
