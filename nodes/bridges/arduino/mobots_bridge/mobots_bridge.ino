// The mobots sketch: two analog range sensors, two motors on H-bridges, and a watchdog.
// Upload it unchanged: the host sends the pins. Lines at 115200 baud, and their answers:
//
//   hello                       mobots 1     also sent at every start
//   pins SL SR EL FL BL ER FR BR  pins ok    sensors, then each motor's enable, forward and backward pins;
//                                            100 + n is pin An, and enable -1 puts the PWM on the other two
//   read N                      sense N L R  0..1023
//   drive L R                                -255..255, for 0.3 s
//
// A line may end with * and its CRC-16 (CCITT-FALSE) as four hex digits. After the first that does,
// all must, so a person can type at the board but line noise cannot.

#include <Arduino.h>
#ifdef __AVR__
#include <avr/sleep.h>
#endif

const long BAUD = 115200;
const unsigned long WATCHDOG_MS = 300;
const int MAX_LINE = 64;
const int MAX_NUMBERS = 8;
const int NO_PIN = -1;
const int ANALOG_PIN = 100;

struct Motor {
  int enable, forward, backward;
};

int sensors[2];
Motor motors[2];
bool wired = false;
bool checksumsRequired = false;
bool driving = false;
unsigned long drivenAt = 0;
char line[MAX_LINE + 1];
int lineLength = 0;

void checksum(const char *text, char *digits) {
  uint16_t crc = 0xFFFF;
  for (; *text; text++) {
    crc ^= (uint16_t)(uint8_t)*text << 8;
    for (int i = 0; i < 8; i++) crc = crc & 0x8000 ? (crc << 1) ^ 0x1021 : crc << 1;
  }
  sprintf(digits, "%04X", crc);
}

void say(const char *format, int a = 0, int b = 0, int c = 0) {
  char text[MAX_LINE], digits[5];
  snprintf(text, sizeof text, format, a, b, c);
  checksum(text, digits);
  Serial.print(text);
  Serial.print('*');
  Serial.println(digits);
}

void turn(const Motor &motor, int duty) {
  int on = duty < 0 ? motor.backward : motor.forward;
  int off = duty < 0 ? motor.forward : motor.backward;
  if (motor.enable == NO_PIN) {
    analogWrite(off, 0);
    analogWrite(on, abs(duty));
  } else {
    digitalWrite(off, LOW);
    digitalWrite(on, duty ? HIGH : LOW);
    analogWrite(motor.enable, abs(duty));
  }
}

void drive(int left, int right) {
  if (!wired) return;
  turn(motors[0], left);
  turn(motors[1], right);
  driving = left || right;
  drivenAt = millis();
}

// The board's number for a sensor's pin, or NO_PIN if it measures no voltage.
int sensorPin(int pin) {
#ifdef __AVR__
  if (pin >= ANALOG_PIN) pin += A0 - ANALOG_PIN;
  return pin >= A0 && pin < A0 + NUM_ANALOG_INPUTS ? pin : NO_PIN;
#else
  return pin == ANALOG_PIN ? A0 : pin > ANALOG_PIN ? analogInputToDigitalPin(pin - ANALOG_PIN) : pin;
#endif
}

// On a pin without PWM, analogWrite would give either nothing or full speed.
bool usable(int pin, bool needsPwm) {
  bool spare = pin != sensors[0] && pin != sensors[1], able = true;
#ifdef __AVR__
  spare = spare && pin >= 2 && pin < NUM_DIGITAL_PINS;  // 0 and 1 are the serial line
  able = !needsPwm || digitalPinHasPWM(pin);
#endif
  if (!spare || !able) say(spare ? "pins pwm %d" : "pins digital %d", pin);
  return spare && able;
}

void wire(const int *pins) {
  drive(0, 0);
  wired = false;
  for (int side = 0; side < 2; side++) {
    sensors[side] = sensorPin(pins[side]);
    if (sensors[side] < 0) return say("pins analog %d", pins[side]);
  }
  for (int side = 0; side < 2; side++) {
    Motor motor = motors[side] = {pins[2 + 3 * side], pins[3 + 3 * side], pins[4 + 3 * side]};
    bool direct = motor.enable == NO_PIN;
    if (!direct && !usable(motor.enable, true)) return;
    if (!usable(motor.forward, direct) || !usable(motor.backward, direct)) return;
  }
  for (int i = 2; i < MAX_NUMBERS; i++) {
    if (pins[i] != NO_PIN) pinMode(pins[i], OUTPUT);
  }
  wired = true;
  drive(0, 0);
  say("pins ok");
}

// Cuts the checksum off the line, and says whether the line can be trusted.
bool intact() {
  char *star = strchr(line, '*');
  if (!star) return !checksumsRequired;
  char digits[5];
  *star = 0;
  checksum(line, digits);
  if (strcmp(star + 1, digits)) return false;
  return checksumsRequired = true;
}

void obey() {
  const char *command = strtok(line, " ");
  if (!command) return;
  int numbers[MAX_NUMBERS], count = 0;
  for (char *token, *end; (token = strtok(NULL, " "));) {
    long number = strtol(token, &end, 10);
    if (*end || count == MAX_NUMBERS || number < -9999 || number > 9999) return say("error number");
    numbers[count++] = number;
  }
  if (!strcmp(command, "hello") && count == 0) {
    say("mobots 1");
  } else if (!strcmp(command, "pins") && count == MAX_NUMBERS) {
    wire(numbers);
  } else if (!wired) {
    say("error pins");
  } else if (!strcmp(command, "read") && count == 1) {
    say("sense %d %d %d", numbers[0], analogRead(sensors[0]), analogRead(sensors[1]));
  } else if (!strcmp(command, "drive") && count == 2 && abs(numbers[0]) <= 255 && abs(numbers[1]) <= 255) {
    drive(numbers[0], numbers[1]);
  } else {
    say("error command");
  }
}

void take(char letter) {
  if (letter == '\n' || letter == '\r') {
    if (lineLength <= MAX_LINE) {
      line[lineLength] = 0;
      if (intact()) obey();
    }
    lineLength = 0;
  } else if (lineLength < MAX_LINE && letter >= ' ' && letter <= '~') {
    line[lineLength++] = letter;
  } else {
    lineLength = MAX_LINE + 1;  // spoilt until its end
  }
}

void setup() {
#ifndef __AVR__
  analogReadResolution(10);
#endif
  Serial.begin(BAUD);
  Serial.println();
  say("mobots 1");
}

void loop() {
  if (driving && millis() - drivenAt >= WATCHDOG_MS) drive(0, 0);
  if (Serial.available()) return take(Serial.read());
#ifdef __AVR__
  sleep_mode();  // idles until the next byte or millisecond
#endif
}
