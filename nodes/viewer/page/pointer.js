// Click a robot to select it, drag a cylinder to move it, drag the floor to pan, and scroll to zoom.

// Without `move`, cylinders stay where they are.
export function followPointer(arena, select, move) {
  const { canvas } = arena;
  let grip = null, sending = false; // grip: the place on the floor that is being dragged

  const placed = () => arena.robots.filter((robot) => robot.pose);
  const robotAt = (place) => placed()[arena.under(place, placed().map(({ pose, radius }) => [pose[0], pose[1], radius]))];
  const cylinderAt = (place) => (move ? arena.under(place, arena.frame?.scene?.cylinders ?? []) : -1);

  // One request at a time, and always the newest place last.
  async function send() {
    if (sending) return;
    sending = true;
    for (let sent = null; arena.held && sent !== arena.held.to; ) {
      await move(arena.held.index, (sent = arena.held.to));
      await new Promise((resolve) => setTimeout(resolve, 80));
    }
    sending = false;
    if (arena.held?.dropped) arena.held = null;
    arena.draw();
  }

  canvas.onpointerdown = (event) => {
    const place = arena.place(event), robot = robotAt(place), index = cylinderAt(place);
    canvas.setPointerCapture(event.pointerId);
    if (robot) return select(robot);
    if (index < 0) return (grip = place);
    const [x, y] = arena.frame.scene.cylinders[index];
    arena.held = { index, to: [x, y], offset: [x - place[0], y - place[1]] };
  };
  canvas.onpointermove = (event) => {
    const place = arena.place(event), { held } = arena;
    if (held && !held.dropped) {
      const to = place.map((part, axis) => part + held.offset[axis]);
      const shrink = Math.min(1, (0.999 * arena.world.radius) / Math.hypot(...to));
      held.to = to.map((part) => Math.round(part * shrink * 1e4) / 1e4);
      send();
    } else if (grip) {
      arena.centre = arena.centre.map((part, axis) => part + grip[axis] - place[axis]);
    } else {
      return (canvas.style.cursor = robotAt(place) ? "pointer" : cylinderAt(place) >= 0 ? "grab" : "");
    }
    arena.draw();
  };
  canvas.onlostpointercapture = () => {
    grip = null;
    arena.held = sending && arena.held ? Object.assign(arena.held, { dropped: true }) : null;
    arena.draw();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const before = arena.place(event);
    arena.zoom = Math.min(Math.max(arena.zoom * 1.2 ** -Math.sign(event.deltaY), 0.5), 20 * arena.world.radius + 1);
    const after = arena.place(event);
    arena.centre = arena.centre.map((part, axis) => part + before[axis] - after[axis]);
    arena.draw();
  };
  canvas.ondblclick = () => Object.assign(arena, { centre: [0, 0], zoom: 1 }).draw();
}
